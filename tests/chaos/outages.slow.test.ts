import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { runningProcess } from "../../infra/embedded/process-record.ts";
import { apiClient, ofType, shownText } from "../support/client.ts";
import { freePort } from "../support/environment.ts";
import { call, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate, never } from "../support/wait.ts";

const perdure = await startPerdure({ embedded: true });
after(perdure.close);
const { api, mock, home } = perdure;

const pidOf = (name) => runningProcess(home, name);

/** Checks that each of the session's turns ended once, and that it still answers. */
async function assertGoesOn(session, statuses) {
  const last = await session.ask("Still there?");
  const ends = ofType(await session.untilEnded(last.id), "turn.ended");
  assert.deepEqual(
    ends.map(({ status }) => status),
    [...statuses, "completed"],
  );
  assert.deepEqual(
    ends.map(({ turnId }) => turnId),
    (await session.turns()).map(({ id }) => id),
  );
}

test("input survives an API that is killed between its commit and telling Temporal", async () => {
  // This replica cannot reach Temporal, so nothing that it commits is ever started or signalled by it.
  const cutOff = await perdure.addApi({ TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` });
  const doomed = apiClient(cutOff.url);
  const fresh = await perdure.session(["Answered", "Yes"]);
  const parked = await perdure.session([call("refund", { key: "unsignalled" }), "Refunded", "Yes"]);
  const first = await parked.send("Refund it");
  const { approvalId } = (await parked.until("approval.requested")).at(-1);
  await eventually(
    async () => (await perdure.temporal.workflow.getHandle(`turn/${first.turnId}`).query("status")).waitingFor,
  );
  const [{ turnId }] = await Promise.all([
    doomed.session(fresh.id).send("Hello"),
    doomed.post(`/v1/approvals/${approvalId}`, { decision: "allow" }),
  ]);
  await cutOff.kill();

  assert.deepEqual([(await api.ended(turnId)).text, (await api.ended(first.turnId)).text], ["Answered", "Refunded"]);
  await assertGoesOn(fresh, ["completed"]);
});

test("with Temporal down input is accepted, and a tool that ran through the outage keeps its result", async () => {
  const held = gate();
  mock.onTool("through", held.pass);
  const running = await perdure.session([call("save", { key: "through" }), "Done", "Yes"]);
  const later = await perdure.session(["1", "2", "Yes"]);
  await running.send("Go");
  await held.reached;
  const temporal = pidOf("temporal");
  process.kill(temporal, "SIGSTOP");
  assert.equal((await api.request("GET", "/readyz")).status, 200);
  const sent = [await later.send("a"), await later.send("b")];
  await sleep(5000);
  process.kill(temporal, "SIGKILL");

  await api.ended(sent[1].turnId);
  held.open("survived");
  await assertGoesOn(running, ["completed"]);
  await assertGoesOn(later, ["completed", "completed"]);
  assert.deepEqual(toolOutputs(running.requests[1]), ["survived"]);
  assert.deepEqual(userTexts(later.requests[1]), ["a", "b"]);
});

test("a step that began as Temporal went down gets its workflow afterwards, and later turns wait for theirs", async () => {
  const held = gate();
  const early = await perdure.session([["Begun, ", held.pass, "and ended."]]);
  const later = await perdure.session(["Waited"]);
  const temporal = pidOf("temporal");
  process.kill(temporal, "SIGSTOP");
  const { turnId } = await early.send("Go");
  await early.until("text.delta");
  await eventually(() => new RegExp(`${turnId}.*Temporal did not answer`).test(perdure.logs()), "the start to fail");
  const waiting = await later.send("Go");
  await sleep(500);
  assert.equal(later.requests.length, 0);
  process.kill(temporal, "SIGKILL");

  const workflow = await perdure.workflowOf(turnId);
  held.open();
  assert.equal(await workflow.result(), "completed");
  assert.deepEqual([(await api.ended(turnId)).text, early.requests.length], ["Begun, and ended.", 1]);
  assert.equal((await api.ended(waiting.turnId)).text, "Waited");
});

test("with Postgres down the API says 503, and running turns lose nothing", async () => {
  const [stream, tool] = [gate(), gate()];
  mock.onTool("outage", tool.pass);
  const streaming = await perdure.session([
    ["Before ", stream.pass, "during ", () => sleep(100), "the outage."],
    "Yes",
  ]);
  const working = await perdure.session([call("save", { key: "outage" }), "Done", "Yes"]);
  const [{ turnId }] = [await streaming.send("Go"), await working.send("Go")];
  const live = streaming.untilEnded(turnId);
  await Promise.all([streaming.until("text.delta"), tool.reached]);

  // Frozen, the supervisor cannot start Postgres again, and the replica shows what callers see meanwhile.
  const replica = apiClient((await perdure.addApi()).url);
  perdure.main.child.kill("SIGSTOP");
  process.kill(pidOf("postgres"), "SIGQUIT");
  await eventually(async () => (await replica.request("GET", "/readyz")).status === 503);
  assert.partialDeepStrictEqual(await replica.request("POST", "/v1/sessions", {}), {
    status: 503,
    body: { error: { code: "unavailable" } },
  });
  assert.equal((await replica.request("GET", "/healthz")).status, 200);
  stream.open();
  tool.open("kept");
  perdure.main.child.kill("SIGCONT");

  assert.equal(shownText(await live), "Before during the outage.");
  await assertGoesOn(streaming, ["completed"]);
  await assertGoesOn(working, ["completed"]);
  assert.deepEqual(
    [streaming.requests.length, mock.toolRuns("outage").length, toolOutputs(working.requests[1])],
    [2, 1, ["kept"]],
  );
});

test("a terminated workflow fails its turn, running or parked, and the queue moves on", async () => {
  for (const [reply, sign] of [
    [["Going", never], "text.delta"],
    [call("refund", { key: "terminated" }), "turn.waiting"],
  ]) {
    const session = await perdure.session([reply, "Next", "Yes"]);
    const [{ turnId }] = [await session.send("Go"), await session.send("Queued")];
    await session.until(sign);
    await perdure.workflowOf(turnId);
    perdure.temporalCli("workflow", "terminate", "-w", `turn/${turnId}`);
    assert.partialDeepStrictEqual(await api.ended(turnId), { status: "failed", error: { reason: "workflow_closed" } });
    await assertGoesOn(session, ["failed", "completed"]);
  }
});

test("a workflow that is reset, before or after its end, repeats no call", async () => {
  const session = await perdure.session([
    call("save", { key: "reset" }),
    call("refund", { key: "reset too" }),
    "Done",
    "Yes",
  ]);
  const { turnId } = await session.send("Go");
  const { approvalId } = (await session.until("approval.requested")).at(-1);
  const reset = () =>
    perdure.temporalCli("workflow", "reset", "-w", `turn/${turnId}`, "--type", "FirstWorkflowTask", "--reason", "test");
  reset();
  await api.post(`/v1/approvals/${approvalId}`, { decision: "allow" });
  assert.equal((await api.ended(turnId)).text, "Done");
  reset();
  assert.equal(await perdure.temporal.workflow.getHandle(`turn/${turnId}`).result(), "completed");
  await assertGoesOn(session, ["completed"]);
  assert.deepEqual(
    [session.requests.length, mock.toolRuns("reset").length, mock.toolRuns("reset too").length],
    [4, 1, 1],
  );
});

for (const victims of [["perdure"], ["perdure", "postgres", "temporal"]]) {
  test(`after kill -9 of ${victims.join(", ")}, the next start carries everything on`, async () => {
    const key = victims.join();
    const parked = await perdure.session([call("refund", { key }), "Refunded", "Yes"]);
    const streaming = await perdure.session([["Half ", never], "and half.", "Queued", "Yes"]);
    const turns = [await parked.send("Go"), await streaming.send("Go"), await streaming.send("Next")];
    const { approvalId } = (await parked.until("approval.requested")).at(-1);
    await streaming.until(({ text }) => text?.endsWith(" "));
    for (const pid of victims.map(pidOf)) process.kill(pid, "SIGKILL");
    await perdure.main.exited;
    await perdure.restart();

    await api.post(`/v1/approvals/${approvalId}`, { decision: "allow" });
    const texts = await Promise.all(turns.map(async ({ turnId }) => (await api.ended(turnId)).text));
    assert.deepEqual(texts, ["Refunded", "Half and half.", "Queued"]);
    assert.equal(mock.toolRuns(key).length, 1);
    await assertGoesOn(streaming, ["completed", "completed"]);
  });
}

test("a second start on the same data is refused, and Ctrl-C leaves nothing running", async () => {
  const second = perdure.cli(["start"], { PERDURE_PORT: "0" });
  assert.equal(await second.exited, 1);
  assert.match(second.stderr, /already running/);
  const pids = ["postgres", "temporal"].map(pidOf);
  assert.equal(await perdure.main.kill("SIGINT"), 0);
  for (const pid of pids) await eventually(() => (assert.throws(() => process.kill(pid, 0)), true));
});
