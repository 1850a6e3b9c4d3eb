import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { userKey } from "../api/callers.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { startTurn, toolNames } from "./support.ts";

const config = {
  agents: {
    capped: { maxPermissionMode: "normal" },
    reader: { maxPermissionMode: "explore" },
    lenient: { rules: [{ decision: "allow" }] },
  },
  permissions: {
    rules: [
      { tool: "shell", command: "git *", decision: "allow" },
      { command: "git push *", decision: "deny" },
      { path: "secrets/**", decision: "deny" },
      { tool: "charge", decision: "ask" },
      { host: "*.blocked.test", decision: "deny" },
    ],
    tools: { "hurr*": { approver: "admin" } },
  },
};
const perdure = await startPerdure({ config });
after(perdure.close);
const { api, mock } = perdure;
const ann = await userKey(perdure, "ann");
const adminAsAnn = api.with({ "x-perdure-user": "ann" });

const start = (steps, fields) => startTurn(perdure, steps, { as: ann, ...fields });
const shell = (command) => call("shell", { key: command, command });
const allow = { decision: "allow" };

test("rules allow, deny and ask, and each decision is in the audit log", async () => {
  const fetches = call("web_fetch", { url: "http://A.blocked.test./" });
  const turn = await start([
    call("look", { key: "a" }),
    shell("git log"),
    shell("git log; git push"),
    fetches,
    call("charge", { key: "b" }),
  ]);
  assert.partialDeepStrictEqual((await turn.answer({ decision: "deny", reason: "Too much" })).body, {
    cause: "rule",
    decidedBy: "ann",
  });
  const outputs = await turn.outputs();
  assert.match(outputs[2], /A rule forbids `git push`/);
  assert.equal(outputs[4], "The user denied this call, so it did not run. Reason: Too much");
  const decisions = [
    "allowed by mode",
    "allowed by rule",
    "denied by rule",
    "denied by rule",
    "asked by check",
    "denied by user",
  ];
  assert.deepEqual(await turn.audit(), decisions);

  await ann.request("DELETE", `/v1/sessions/${turn.session.id}`);
  const { items } = await api.get(`/v1/admin/audit?userId=ann&turnId=${turn.turnId}`);
  assert.deepEqual(
    items.map(({ sessionId, input, reason }) => sessionId ?? input ?? reason),
    decisions.map(() => null),
  );
});

test("a path rule holds for every spelling of the path, and through links", async () => {
  const { workspaceId } = await ann.post("/v1/sessions");
  const root = join(perdure.home, "workspaces", workspaceId, "files");
  mkdirSync(join(root, "secrets"), { recursive: true });
  symlinkSync("secrets", join(root, "door"));
  const paths = ["secrets/a", "./b/../secrets/a", join(root, "secrets/a"), "door/a", "open.txt"];
  const turn = await start([paths.map((path) => call("write", { path, content: "x" }))]);
  assert.deepEqual(
    (await turn.outputs()).map((output) => output.includes("forbids")),
    [true, true, true, true, false],
  );
});

test("edited input is validated, checked again, run, and reported to the model", async () => {
  const turn = await start([shell("make"), shell("make all")]);
  const refused = await turn.answer({ ...allow, input: { key: 1, command: "make" } });
  assert.deepEqual([refused.status, refused.body.error.message.split(":")[0]], [400, "input.key"]);
  await turn.answer({ ...allow, input: { key: "edited", command: "make test" } });
  await turn.answer({ ...allow, input: { key: "smuggled", command: "git push" } });
  const outputs = await turn.outputs();
  assert.match(outputs[0], /^did edited\n.*changed its input.*make test/);
  assert.match(outputs[1], /forbids/);
  assert.deepEqual([mock.toolRuns("make"), mock.toolRuns("smuggled")], [[], []]);
  const { items } = await ann.get(`/v1/audit?turnId=${turn.turnId}`);
  assert.deepEqual(
    items.slice(0, 2).map(({ input }) => input.command),
    ["make", "make test"],
  );
});

test("a remembered decision covers the tool or the same command, in this session only", async () => {
  const refund = (key) => call("refund", { key });
  const steps = [
    refund("1"),
    refund("2"),
    shell("ls"),
    shell("ls"),
    shell("pwd"),
    shell("pwd"),
    shell("rm -r a"),
    shell("rm -r a"),
  ];
  const turn = await start(steps);
  for (const decision of ["allow", "allow", "deny", "allow", "allow"]) await turn.answer({ decision, remember: true });
  await turn.outputs();
  assert.deepEqual(
    (await turn.approvals()).map(({ remembers }) => remembers),
    ["refund", "shell: ls", "shell: pwd", null, null],
  );
  assert.deepEqual(
    ["2", "ls", "pwd"].map((key) => mock.toolRuns(key).length),
    [1, 2, 0],
  );
  assert.equal((await (await start([refund("3")])).pending()).cause, "dangerous");
});

test("no mode, rule, reviewer, link or memory gets round an admin's approval", async () => {
  const loosest = { as: adminAsAnn, agent: "lenient", permissionMode: "trust", reviewer: "full_access" };
  const turn = await start(
    [
      shell("rm -rf a"),
      call("payout", { key: "paid" }),
      call("payout", { key: "paid" }),
      call("hurried", { key: "h" }),
    ],
    loosest,
  );
  const { id } = await turn.pending();
  assert.equal((await turn.answer(allow, ann)).status, 403);
  assert.equal((await ann.request("POST", `/v1/approvals/${id}/link`)).status, 403);
  await api.post(`/v1/admin/approvals/${id}`, { ...allow, remember: true });
  for (const _ of [1, 2]) assert.equal((await turn.answer({ decision: "deny" }, ann)).body.approver, "admin");
  await turn.outputs();
  assert.equal(mock.toolRuns("paid").length, 1);
  assert.deepEqual((await turn.audit()).slice(0, 3), ["allowed by full_access", "asked by check", "allowed by admin"]);
});

test("an agent's cap holds when a session is made, changed or handed to that agent", async () => {
  const status = async (...args) => (await ann.request(...args)).status;
  assert.equal(await status("POST", "/v1/sessions", { agent: "capped", permissionMode: "trust" }), 403);
  const { id, permissionMode } = await ann.post("/v1/sessions", { agent: "reader" });
  assert.equal(permissionMode, "explore");
  assert.equal(await status("PATCH", `/v1/sessions/${id}`, { permissionMode: "normal" }), 403);

  const session = await perdure.session([call("save", { key: "capped" }), "Done"], {
    as: ann,
    permissionMode: "trust",
  });
  assert.match(
    await (await ann.send("POST", "/v1/chat", { content: "Go", sessionId: session.id, agent: "reader" })).text(),
    /explore mode/,
  );
  assert.ok(!toolNames(session.requests[0]).includes("save"));
});

test("a user key cannot loosen what an admin set, or take full access elsewhere", async () => {
  const change = async ({ id }, fields, as = ann) => (await as.request("PATCH", `/v1/sessions/${id}`, fields)).status;
  assert.equal((await ann.request("POST", "/v1/sessions", { reviewer: "full_access" })).status, 403);
  const held = await adminAsAnn.post("/v1/sessions", { agent: "capped", permissionMode: "explore", reviewer: "user" });
  const fork = await ann.post(`/v1/sessions/${held.id}/fork`);
  for (const fields of [{ permissionMode: "normal" }, { agent: "main" }, { reviewer: "auto_review" }]) {
    assert.deepEqual([await change(held, fields), await change(fork, fields)], [403, 403]);
  }
  assert.equal(
    (await ann.request("POST", "/v1/chat", { content: "Go", sessionId: held.id, agent: "main" })).status,
    403,
  );
  assert.equal(await change(held, { title: "Mine" }), 200);

  const own = await ann.post("/v1/sessions");
  await change(own, { reviewer: "full_access" }, adminAsAnn);
  assert.deepEqual(
    [await change(own, { agent: "lenient" }), await change(own, { permissionMode: "trust" })],
    [403, 403],
  );
  const copy = await ann.post(`/v1/sessions/${own.id}/fork`);
  assert.deepEqual([copy.reviewer, await change(copy, { reviewer: "full_access" })], ["user", 403]);
  assert.partialDeepStrictEqual((await ann.get(`/v1/audit?sessionId=${own.id}`)).items, [
    { name: "reviewer", decision: "changed", source: "admin", reason: "full_access" },
  ]);
});

test("a link changes nothing when it is opened, and answers once without a key", async () => {
  const turn = await start([call("refund", { key: "<img src=x>" }), call("refund", { key: "next" })]);
  const { url, token } = await ann.post(`/v1/approvals/${(await turn.pending()).id}/link`);
  const post = async (to) => (await fetch(to, { method: "POST", body: JSON.stringify(allow) })).status;
  const page = await (await fetch(`${url}?decision=allow`)).text();
  assert.ok(page.includes("&lt;img src=x&gt;") && !page.includes("<img"));
  assert.deepEqual(await turn.audit(), ["asked by check"]);

  const flipped = (at) => token.slice(0, at) + (token[at] === "A" ? "B" : "A") + token.slice(at + 1);
  for (const forged of [flipped(0), flipped(30), flipped(42), token.slice(0, 22)]) {
    assert.equal(await post(url.replace(token, forged)), 401);
  }
  assert.deepEqual([await post(url), await post(url), (await fetch(url)).status], [200, 409, 410]);
  await turn.answer({ decision: "deny" });
  assert.equal((await turn.outputs())[0], "did <img src=x>");
  assert.equal((await turn.audit())[1], "allowed by link");
});

test("a user's approval is not enough once the config asks for an admin's", async () => {
  const turn = await start([call("refund", { key: "stricter" })]);
  await turn.pending();
  perdure.writeConfig({ agents: { added: {} }, permissions: { tools: { refund: { approver: "admin" } } } });
  await eventually(() => ann.post("/v1/sessions", { agent: "added" }));
  await turn.answer(allow);
  assert.equal((await turn.pending()).approver, "admin");
  assert.deepEqual(mock.toolRuns("stricter"), []);
});

test("an edit is left to the tool when its schema has a $ref that leads nowhere", async () => {
  const turn = await start([shell("make ref")]);
  const { id } = await turn.pending();
  await perdure.sql`update approvals set input_schema = '{"$ref": "#/$defs/gone"}' where id = ${id}`;
  assert.equal((await turn.answer({ ...allow, input: { key: "unchecked", command: "make" } })).status, 200);
  assert.match((await turn.outputs())[0], /^did unchecked/);
});
