import assert from "node:assert/strict";
import { test } from "node:test";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate } from "../support/wait.ts";

test("upkeep and a user's deletion both outlast a killed worker", async () => {
  await using perdure = await startPerdure({ worker: false, config: { learning: { pause: "100ms", curator: false } } });
  const { api } = perdure;
  const worker = await perdure.addWorker();
  const held = gate();
  const answer = JSON.stringify({ summary: "Rowing.", facts: [{ text: "The user rows.", quote: "I row" }] });
  const session = await perdure.session(["Nice.", [held.pass], answer]);
  await api.with({ "x-perdure-user": "leaver" }).post("/v1/sessions", {});
  await session.ask("I row");
  await held.reached;
  const { runId } = await perdure.temporal.workflow.getHandle(`upkeep/${session.id}`).describe();
  await worker.kill();
  assert.equal((await api.request("DELETE", "/v1/admin/users/leaver")).status, 202);
  assert.equal((await api.get("/v1/admin/users/leaver")).deleting, true);

  await perdure.addWorker();
  await eventually(async () => (await api.get(`/v1/sessions/${session.id}/summary`)).upToDate);
  const { items } = await api.get("/v1/learnings");
  assert.deepEqual(
    items.map(({ text, status }) => [text, status]),
    [["The user rows.", "active"]],
  );
  assert.equal(session.requests.length, 3);
  await eventually(async () => (await api.request("GET", "/v1/admin/users/leaver")).status === 404);
  const workflow = perdure.temporal.workflow.getHandle(`upkeep/${session.id}`, runId);
  await workflow.result();
  const history = await workflow.fetchHistory();
  const payloads = history.events.flatMap((event) =>
    Object.values(event).flatMap((each) => (each?.input ?? each?.result)?.payloads ?? []),
  );
  assert.deepEqual(
    new Set(payloads.map(({ data }) => String(data))),
    new Set([JSON.stringify({ sessionId: session.id }), '"more"', '"done"', ""]),
  );
});
