// An MCP server that misbehaves on request. Its argument is how many filler tools it lists.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { McpServer, ProtocolError } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const says = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

serveStdio(() => {
  const server = new McpServer({ name: "test", version: "1.0.0" }, { capabilities: { tools: { listChanged: true } } });
  const add = (name, run, more = {}) => server.registerTool(name, { description: `The tool ${name}.`, ...more }, run);
  add("env", () => says(process.env), { annotations: { readOnlyHint: true } });
  add("note", ({ text }) => says(text), {
    inputSchema: z.object({ text: z.string() }),
    annotations: { destructiveHint: false },
  });
  add("files.find", () => says("found"));
  add("fails", () => ({ ...says("Out of stock"), isError: true }));
  add("throws", () => Promise.reject(new ProtocolError(-32_603, "It broke")));
  add("hangs", () => new Promise(() => {}));
  add("grow", () => (add("grown", () => says("new")), says("grew")));
  add("crash", () => {
    appendFileSync(process.env.CRASH_LOG, "crash\n");
    process.exit(1);
  });
  add("linger", () => {
    process.on("SIGTERM", () => {});
    setInterval(() => {}, 1000);
    return says([process.pid, spawn("sleep", ["600"], { stdio: "ignore" }).pid]);
  });
  for (let index = 0; index < Number(process.argv[2] ?? 0); index++) {
    add(`record_${index}`, () => says(index), {
      description: `Looks up a record of kind${index} in the archive. ${"It takes the usual filters. ".repeat(8)}`,
      inputSchema: z.object({ id: z.string().optional().describe("The record's id"), limit: z.int().optional() }),
    });
  }
  return server;
});
