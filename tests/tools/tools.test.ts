import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ofType } from "../support/client.ts";
import { call, hitsOutputLimit, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate, never } from "../support/wait.ts";
import { runSteps } from "./results.ts";

const perdure = await startPerdure();
after(perdure.close);
const { api, mock } = perdure;

const resultsOf = (calls, fields) => runSteps(perdure, [calls], fields);

test("a tool learns who the call is for, with the session's trusted context", async () => {
  const as = api.with({ "x-perdure-user": "user-1" });
  const session = await perdure.session([call("save", { key: "who" }), "Done"], { as, context: { tenant_id: 7 } });
  const turn = await session.ask("Go");
  const [{ id }] = (await as.get(`/v1/turns/${turn.id}/tool-calls`)).items;
  assert.deepEqual(mock.toolRuns("who"), [
    {
      input: { key: "who" },
      idempotencyKey: id,
      userId: "user-1",
      sessionId: session.id,
      turnId: turn.id,
      context: { tenant_id: 7 },
    },
  ]);
});

test("bad input, bad JSON, a throw and a cut-off call each give the model an error", async () => {
  const calls = [
    call("save", { key: 1 }),
    call("typed", { count: "x" }),
    call("typed", { count: 2 }),
    call("save", "{nope"),
  ];
  const results = await resultsOf([
    ...calls,
    call("throws"),
    call("refund", {}),
    call("save", { key: "cut" }),
    hitsOutputLimit,
  ]);
  const expected = [
    /^error: .*key: .*expected string/,
    /^error: .*count.*integer/,
    /^ok: {"doubled":4}$/,
    /^error: .*not valid JSON/,
  ];
  expected.push(/^error: Error: The warehouse is closed$/, /^error: .*key: /, /^error: .*cut off/);
  expected.forEach((pattern, index) => assert.match(results[index], pattern));
  assert.deepEqual(mock.toolRuns("cut"), []);
});

test("reads run side by side, and the rest in order", async () => {
  const log = [];
  const both = gate();
  mock.onTool("read 1", () => both.pass().then(() => void log.push("read 1")));
  mock.onTool("read 2", () => (log.push("read 2"), both.open()));
  mock.onTool("write 1", () => sleep(100).then(() => void log.push("write 1")));
  mock.onTool("write 2", () => void log.push("write 2"));
  const keys = ["read 1", "read 2", "write 1", "write 2"];
  const session = await perdure.session([keys.map((key) => call(key < "w" ? "look" : "save", { key })), "Done"]);
  await session.ask("Go");
  assert.deepEqual(log, ["read 2", "read 1", "write 1", "write 2"]);
  assert.deepEqual(
    toolOutputs(session.requests[1]),
    keys.map((key) => `did ${key}`),
  );
});

test("a tool is aborted at its timeout, and may have had its effect", async () => {
  mock.onTool("late", never);
  assert.match((await resultsOf(call("hurried", { key: "late" })))[0], /^unknown: .*timed out after 2000 ms/);
});

test("large output is stored whole and shown shortened, and the model can read on", async () => {
  const whole = `start ${"😀".repeat(50_000)} middle ${"x".repeat(100_000)} end`;
  mock.onTool("large", () => whole);
  const session = await perdure.session((request, number) => {
    const id = /id "(\S+)"/.exec(toolOutputs(request)[0] ?? "")?.[1];
    return [call("look", { key: "large" }), call("read_output", { id, offset: 100_000 }), "Done"][number];
  });
  const [{ blobId }] = ofType(await session.untilEnded((await session.send("Go")).turnId), "tool.finished");
  const [shortened, readOn] = toolOutputs(session.requests[2]);
  assert.ok(shortened.length <= 30_000 && shortened.isWellFormed());
  assert.match(shortened, /^start .*characters left out.* end$/s);
  assert.match(readOn, / middle x/);
  assert.equal(await (await api.send("GET", `/v1/blobs/${blobId}`)).text(), whole);
});

test("a tool that blocks the CPU for 10 s harms no other turn, nor its own", async () => {
  let blockerDone = false;
  const blocker = resultsOf(call("blocks", { ms: 10_000 })).finally(() => (blockerDone = true));
  await eventually(() => mock.toolRuns("blocks").length);
  assert.deepEqual(await resultsOf(call("save", { key: "meanwhile" })), ["ok: did meanwhile"]);
  assert.equal(blockerDone, false);
  assert.deepEqual(await blocker, ["ok: done"]);
});

test("a tool that throws from a timer or exits harms no other call", async () => {
  assert.deepEqual(await resultsOf(call("throws_later", { ms: 1000 })), ["ok: returned"]);
  mock.onTool("bystander", () => eventually(() => perdure.logs().includes("a tool threw after its call had ended")));
  assert.deepEqual(await resultsOf(call("save", { key: "bystander" })), ["ok: true"]);

  const results = await resultsOf([
    call("throws_later", { ms: 1, hang: true }),
    call("exits"),
    call("save", { key: "next" }),
  ]);
  assert.match(results.join("|"), /^unknown: .*from a timer.*\|unknown: .*ended its thread.*\|ok: did next$/);
});

test("a call does not wait for a thread that an earlier call left blocked", async () => {
  await resultsOf(call("blocks_later", { ms: 600_000 }));
  assert.deepEqual(await resultsOf(call("blocks_later", { ms: 0 })), ["ok: returned"]);
});

test("explore mode offers and runs only reading tools, and trust mode does not ask", async () => {
  const calls = [call("look", { key: "e" }), call("save", { key: "e" })];
  assert.match((await resultsOf(calls, { permissionMode: "explore" })).join("|"), /^ok: did e\|denied: .*explore/);
  assert.deepEqual(await resultsOf(call("refund", { key: "t" }), { permissionMode: "trust" }), ["ok: did t"]);
});
