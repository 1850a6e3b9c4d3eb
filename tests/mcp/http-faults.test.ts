import assert from "node:assert/strict";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { callTool } from "../../activities/mcp/call-tool.ts";
import { McpLink } from "../../activities/mcp/link.ts";
import { mcpServers } from "../../schema/config/mcp.ts";
import { listen } from "../support/listen.ts";

const definition = { name: "act", inputSchema: { type: "object" } };
const runs = [];
let session = 0;

/** A server with sessions, whose tool answers with the status that its input names. */
async function answer(request, response) {
  const refuse = (status) => response.writeHead(status).end();
  if (request.method !== "POST") return refuse(405);
  const { id, method, params } = await json(request);
  const send = (result) =>
    response
      .writeHead(200, { "content-type": "application/json", "mcp-session-id": session })
      .end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  if (method === "initialize") {
    const { protocolVersion } = params;
    return send({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "test", version: "1" } });
  }
  if (request.headers["mcp-session-id"] !== String(session)) return refuse(method === "tools/call" ? 404 : 400);
  if (method === "tools/list") return send({ tools: [definition] });
  if (method !== "tools/call") return refuse(202);
  const { status } = params.arguments;
  runs.push(status);
  return status === 200 ? send({ content: [{ type: "text", text: request.headers.authorization }] }) : refuse(status);
}

const server = createServer((request, response) => void answer(request, response));
const { url } = await listen(server);
const settings = { url, headers: { Authorization: "Bearer dummy" } };
const link = new McpLink(mcpServers.parse({ settings }).settings, { tools: [] }, () => {});
after(() => link.stop().then(() => server.close()));

const act = (status) =>
  callTool({ server: "test", link, definition, input: { status }, signal: new AbortController().signal });

test("a call is sent again only when the server did not know its session", async () => {
  assert.equal((await act(200)).output, "Bearer dummy");
  session++;
  assert.equal((await act(200)).status, "ok");
  assert.equal((await act(502)).status, "unknown");
  assert.match((await act(429)).output, /status 429, so the tool did not run/);
  assert.deepEqual(runs, [200, 200, 502, 429]);
});
