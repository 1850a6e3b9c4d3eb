import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { checkMcpServers } from "../../activities/mcp/check-servers.ts";
import { mcpToolName } from "../../activities/mcp/describe-tools.ts";
import { mcpServers } from "../../schema/config/mcp.ts";
import { describeIssues } from "../../schema/refusal.ts";
import { scratchFolder } from "../support/environment.ts";
import { call, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { resultsOf, testServer, untilStatus } from "./support.ts";

const CRASH_LOG = join(scratchFolder(), "crashes");
const servers = {
  plain: testServer({ env: { CRASH_LOG }, risks: { fails: "write" } }, 300),
  known: testServer({ trusted: true, timeout: "3s", description: "A server that we know" }),
  missing: { command: "no-such-mcp-server" },
};
const perdure = await startPerdure({ config: { mcpServers: servers } });
after(perdure.close);
const [plain, known] = [
  await untilStatus(perdure, "plain", "connected"),
  await untilStatus(perdure, "known", "connected"),
];

test("a server's hints lower a risk only when it is trusted", () => {
  const risks = ({ name, tools }) =>
    ["env", "note", "fails"].map((own) => tools.find((tool) => tool.name === `mcp__${name}__${own}`).risk);
  assert.deepEqual(risks(plain), ["dangerous", "dangerous", "write"]);
  assert.deepEqual(risks(known), ["read", "write", "dangerous"]);
  assert.equal(known.protocolVersion, "2026-07-28");
});

test("300 tools cost the first request one line, and a search brings one into view", async () => {
  const session = await perdure.session([call("tool_catalog_expand", { query: "kind217" }), "Done"]);
  await session.ask("Go");
  const [first, second] = session.requests;
  assert.ok(JSON.stringify(first.body).length < 14_000);
  assert.match(JSON.stringify(first.body), /- mcp__known \(9\): A server that we know/);
  assert.equal(second.tools[first.tools.length], "mcp__plain__record_217");
});

test("a server gets none of Perdure's environment", async () => {
  const [result] = await resultsOf(perdure, [call("mcp__plain__env")]);
  const names = Object.keys(JSON.parse(result.slice("ok: ".length))).filter((name) => !/^(PWD|SHLVL|_)$/.test(name));
  assert.deepEqual(names.toSorted(), ["CRASH_LOG", "HOME", "PATH"]);
});

test("errors reach the model, and a call that gets no answer has an unknown outcome", async () => {
  const names = ["mcp__known__fails", "mcp__known__throws", mcpToolName("known", "files.find"), "mcp__known__hangs"];
  const [fails, throws, renamed, hangs] = await resultsOf(
    perdure,
    names.map((name) => call(name)),
  );
  assert.deepEqual([fails, renamed], ['error: "Out of stock"', 'ok: "found"']);
  assert.match(throws, /^error: .*It broke/);
  assert.match(hangs, /^unknown: .*timed out/);
});

test("nobody is asked to approve input that does not fit the tool's schema", async () => {
  const session = await perdure.session([call("mcp__plain__note", { text: 5 }), "Done"]);
  await session.ask("Go");
  assert.match(toolOutputs(session.requests[1])[0], /not valid.*#\/text/);
});

test("a changed list of tools is picked up", async () => {
  await resultsOf(perdure, [call("mcp__known__grow")]);
  await eventually(async () => (await untilStatus(perdure, "known", "connected")).tools.length === 10);
  assert.deepEqual(await resultsOf(perdure, [call("mcp__known__grown")]), ['ok: "new"']);
});

test("a call that crashes its server is not repeated, and the server comes back", async () => {
  const [crash] = await resultsOf(perdure, [call("mcp__plain__crash")]);
  assert.match(crash, /^unknown: .*the MCP server "plain" stopped before it answered/);
  await eventually(async () => (await resultsOf(perdure, [call("mcp__plain__record_1")]))[0] === "ok: 1");
  assert.equal(readFileSync(CRASH_LOG, "utf8"), "crash\n");
});

test("the command line and the doctor say why a server is down", async () => {
  await untilStatus(perdure, "missing", "failed");
  const run = perdure.cli(["mcp", "list", "--tools"]);
  assert.equal(await run.exited, 0);
  assert.match(run.stdout, /^ {2}mcp__known__env\tread$/m);
  assert.match(run.stdout, /^missing\tstdio\tfailed\t0 tools\t.*no-such-mcp-server.*not found/m);
  const config = { mcpServers: mcpServers.parse({ known: servers.known, missing: servers.missing }) };
  const [good, bad] = await checkMcpServers({ config, signal: new AbortController().signal });
  assert.deepEqual([good.status, bad.status], ["ok", "failed"]);
  assert.match(bad.message, /not found/);
});

test("a server and its children end with a killed worker, and an approved call runs on the next", async () => {
  const [result] = await resultsOf(perdure, [call("mcp__known__linger")]);
  const session = await perdure.session([call("mcp__plain__note", { text: "kept" }), "Done"]);
  const { turnId } = await session.send("Go");
  const { approvalId } = (await session.until("approval.requested")).at(-1);
  await perdure.main.kill();
  const states = () => spawnSync("ps", ["-o", "stat=", "-p", JSON.parse(result.slice(4)).join(",")]).stdout;
  await eventually(() => /^(\s*Z\S*)*\s*$/.test(states()), "the server to end");
  await perdure.restart();
  await perdure.api.post(`/v1/approvals/${approvalId}`, { decision: "allow" });
  await perdure.api.ended(turnId);
  assert.deepEqual(toolOutputs(session.requests[1]), ['"kept"']);
  assert.deepEqual(session.requests[1].tools, session.requests[0].tools);
});

test("an edit of the config applies, and a server that never answers holds up no turn", async () => {
  perdure.writeConfig({ mcpServers: { silent: { command: "sleep", args: ["600"], connectTimeout: "1h" } } });
  await untilStatus(perdure, "silent", "connecting");
  assert.match((await resultsOf(perdure, [call("mcp__known__env")]))[0], /There is no tool/);
  assert.equal(await perdure.main.kill("SIGTERM"), 0);
});

test("a fault in the config names its field", () => {
  const fault = (server) => describeIssues(mcpServers.safeParse({ one: server }).error.issues);
  assert.match(fault({ url: "ftp://127.0.0.1" }), /^one\.url: /);
  assert.match(fault({ args: [] }), /^one\.command: /);
});

test("any two tools get different names that every provider accepts", () => {
  const names = fc.uniqueArray(fc.string({ unit: "binary", maxLength: 100, size: "max" }), { minLength: 2 });
  const property = fc.property(names, (own) => {
    const given = own.map((name) => mcpToolName("s".repeat(32), name));
    return new Set(given).size === own.length && given.every((name) => /^[\w-]{1,64}$/.test(name));
  });
  return fc.assert(property, { seed: 1 });
});
