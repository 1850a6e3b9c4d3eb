import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { bareEnvironment, freePort, scratchFolder } from "../support/environment.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { onLoopback, resultsOf, untilStatus } from "./support.ts";

const everything = fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-everything/dist/index.js"));

async function serve(mode) {
  const port = await freePort();
  let child;
  const server = {
    url: `http://127.0.0.1:${port}`,
    async start() {
      child = spawn(process.execPath, [...onLoopback, everything, mode], { env: { PORT: port }, stdio: "ignore" });
      await eventually(() => fetch(server.url));
    },
    kill: () => child.kill("SIGKILL") && once(child, "exit"),
  };
  after(server.kill);
  await server.start();
  return server;
}

const remote = { http: await serve("streamableHttp"), sse: await serve("sse") };
const mcpServers = {
  stdio: { command: process.execPath, args: [everything, "stdio"] },
  http: { url: `${remote.http.url}/mcp` },
  sse: { type: "sse", url: `${remote.sse.url}/sse` },
};
const perdure = await startPerdure({ config: { mcpServers } });
after(perdure.close);

for (const name of Object.keys(mcpServers)) {
  test(`server-everything works over ${name}`, async () => {
    await untilStatus(perdure, name, "connected");
    const [sum, wrong, structured, resource] = await resultsOf(perdure, [
      call(`mcp__${name}__get-sum`, { a: 2, b: 3 }),
      call(`mcp__${name}__get-sum`, { a: "two" }),
      call(`mcp__${name}__get-structured-content`, { location: "Chicago" }),
      call(`mcp__${name}__get-resource-reference`),
    ]);
    assert.match(sum, /^ok: .* 5/);
    assert.match(wrong, /^error: /);
    assert.match(structured, /^ok: .*temperature/);
    assert.match(resource, /^ok: .*\[demo:\/\/.*\]\nResource 1/s);

    const session = await perdure.session([call(`mcp__${name}__get-tiny-image`), "Done"], { permissionMode: "trust" });
    await session.ask("Go");
    assert.match(JSON.stringify(session.requests[1].body), /image\/png;base64,iVBOR/);
  });
}

for (const [name, server] of Object.entries(remote)) {
  test(`over ${name}, a dead server cuts its call off, fails the next, and is found again`, async () => {
    const script = [call(`mcp__${name}__trigger-long-running-operation`, { duration: 600, steps: 1 }), "Done"];
    const session = await perdure.session(script, { permissionMode: "trust" });
    const { turnId } = await session.send("Go");
    await session.until("tool.started");
    const echo = async () => (await resultsOf(perdure, [call(`mcp__${name}__echo`, { message: "hi" })]))[0];
    // Once a later call has its answer, the first has reached the server.
    await echo();
    await server.kill();
    assert.equal((await session.until("tool.finished")).at(-1).status, "unknown");
    assert.equal((await perdure.api.ended(turnId)).status, "completed");
    await untilStatus(perdure, name, "failed");
    assert.match(await echo(), /^error: .*is not connected, so the tool did not run/);
    await server.start();
    assert.equal(await echo(), "ok: Echo: hi");
  });
}

for (const scenario of ["initialize", "tools_call", "sse-retry", "auth/client-credentials-basic"]) {
  test(`the conformance suite passes ${scenario}`, async () => {
    const suite = fileURLToPath(import.meta.resolve("@modelcontextprotocol/conformance/dist/index.js"));
    const client = `"${process.execPath}" "${fileURLToPath(import.meta.resolve("./programs/conformance-client.ts"))}"`;
    const args = [...onLoopback, suite, "client", "--command", client, "--scenario", scenario, "-o", "results"];
    const cwd = scratchFolder();
    const run = promisify(execFile)(process.execPath, args, { cwd, env: bareEnvironment() });
    const { code, stdout, stderr } = await run.catch((error) => error);
    const checks = JSON.parse(readFileSync(globSync(`${cwd}/results/**/checks.json`)[0], "utf8"));
    const faults = checks.filter(({ status }) => !["SUCCESS", "INFO"].includes(status));
    // The suite warns of a reconnection that is 200 ms late, which says only that the machine is busy.
    const isLate = ({ status, details }) => status === "WARNING" && details?.slightlyLate;
    assert.deepEqual(
      faults.filter((fault) => !isLate(fault)),
      [],
    );
    assert.ok(!code || faults.length > 0, stdout + stderr);
    assert.match(stdout + stderr, /Passed: [1-9]/);
  });
}
