import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ofType } from "../support/client.ts";
import { call, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, never } from "../support/wait.ts";

const perdure = await startPerdure();
after(perdure.close);
const { api, mock } = perdure;

async function waiting(calls) {
  const session = await perdure.session([calls, "Done"]);
  const { turnId } = await session.send("Go");
  await session.until("turn.waiting");
  const { items } = await api.get(`/v1/approvals?status=pending&sessionId=${session.id}`);
  return { session, turnId, approvals: items };
}
const answer = ({ id }, decision) => api.request("POST", `/v1/approvals/${id}`, { decision });

test("dangerous calls wait without a worker, and each runs only if it is allowed", async () => {
  const { session, turnId, approvals } = await waiting([call("refund", { key: "yes" }), call("refund", { key: "no" })]);
  assert.partialDeepStrictEqual(approvals[0], { turnId, name: "refund", input: { key: "yes" }, status: "pending" });
  assert.partialDeepStrictEqual(await api.get(`/v1/turns/${turnId}`), {
    status: "waiting",
    waitingFor: "approval",
    until: approvals[0].expiresAt,
  });
  const workflow = perdure.temporal.workflow.getHandle(`turn/${turnId}`);
  await eventually(async () => (await workflow.query("status")).waitingFor === "approval");
  assert.deepEqual((await workflow.describe()).raw.pendingActivities, []);
  const query = `PerdureWaitingFor = "approval" AND PerdureSession = "${session.id}" AND PerdureUser = "default" AND PerdureAgent = "main"`;
  await eventually(async () => (await perdure.temporal.workflow.count(query)).count === 1);

  await answer(approvals[1], "deny");
  await answer(approvals[0], "allow");
  assert.equal((await api.ended(turnId)).status, "completed");
  assert.deepEqual(toolOutputs(session.requests[1]), ["did yes", "The user denied this call, so it did not run."]);
  assert.deepEqual([mock.toolRuns("yes").length, mock.toolRuns("no").length], [1, 0]);
});

test("of many answers at once, one counts", async () => {
  const { turnId, approvals } = await waiting(call("refund", { key: "raced" }));
  const answers = await Promise.all(
    ["allow", "deny", "allow", "deny"].map((decision) => answer(approvals[0], decision)),
  );
  assert.deepEqual(
    answers.map(({ status }) => status).toSorted((a, b) => a - b),
    [200, 409, 409, 409],
  );
  await api.ended(turnId);
  assert.equal(
    mock.toolRuns("raced").length,
    answers.find(({ status }) => status === 200).body.status === "allowed" ? 1 : 0,
  );
});

test("a steer withdraws the request, and so does a cancel", async () => {
  const steered = await waiting(call("refund", { key: "withdrawn" }));
  await steered.session.send("Never mind", { mode: "steer" });
  await api.ended(steered.turnId);
  assert.deepEqual(userTexts(steered.session.requests[1]), ["Go", "Never mind"]);

  const cancelled = await waiting(call("refund", { key: "withdrawn" }));
  await api.post(`/v1/turns/${cancelled.turnId}/cancel`);
  assert.equal(await perdure.temporal.workflow.getHandle(`turn/${cancelled.turnId}`).result(), "cancelled");
  for (const { approvals } of [steered, cancelled])
    assert.match((await answer(approvals[0], "allow")).body.error.message, /withdrawn/);
  assert.deepEqual(mock.toolRuns("withdrawn"), []);
});

test("a repeat of a call whose outcome is unknown needs approval, even in trust mode", async () => {
  mock.onTool("unsure", () => (mock.toolRuns("unsure").length === 1 ? never() : "sent"));
  const again = [call("stubborn", { key: "other" }), call("stubborn", '{"key":"unsure","a":1}')];
  const session = await perdure.session([call("stubborn", '{"a":1,"key":"unsure"}'), again, "Done"], {
    permissionMode: "trust",
  });
  await session.send("Send it");
  await eventually(() => mock.toolRuns("unsure").length);
  const { turnId } = await session.send("Try again", { mode: "interrupt" });
  const [{ approvalId }, ...others] = ofType(await session.until("turn.waiting"), "approval.requested");
  assert.deepEqual(others, []);
  assert.equal((await answer({ id: approvalId }, "allow")).body.cause, "repeats_unknown");
  await api.ended(turnId);
  assert.equal(toolOutputs(session.requests[2]).at(-1), "sent");
});

test("an admin lists turns, approvals and unknown calls across users, by status and age", async () => {
  const as = api.with({ "x-perdure-user": "user-2" });
  const session = await perdure.session([call("exits"), call("refund", { key: "listed" })], { as });
  await session.send("Go");
  await session.until("turn.waiting");
  for (const list of ["turns?status=waiting", "approvals?status=pending", "tool-calls?status=unknown"]) {
    const sessionIds = async (age) =>
      (await api.get(`/v1/admin/${list}&olderThan=${age}`)).items.map(({ sessionId }) => sessionId);
    await eventually(async () => (await sessionIds("1ms")).includes(session.id));
    assert.deepEqual(await sessionIds("1h"), []);
  }
});
