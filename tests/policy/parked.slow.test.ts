import assert from "node:assert/strict";
import { createServer } from "node:net";
import { after, test } from "node:test";
import { runningProcess } from "../../infra/embedded/process-record.ts";
import { ofType, shownText } from "../support/client.ts";
import { listen } from "../support/listen.ts";
import { call, refuses } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, never } from "../support/wait.ts";

/** Accepts connections and never shakes hands, as a host behind a firewall that drops packets seems to. */
const mute = createServer((socket) => socket.unref().on("error", () => {}));
const muteUrl = `https://${(await listen(mute.unref())).host}`;

const perdure = await startPerdure({
  embedded: true,
  config: { providers: { mute: { protocol: "openai-chat", baseUrl: muteUrl } } },
});
after(perdure.close);
const { api, mock } = perdure;

const reasonsOf = async (turnId) =>
  (await api.get(`/v1/model-requests?turnId=${turnId}`)).items.map(({ reason }) => reason);

test("turns parked on quota hold no worker slot, survive a kill of everything, and answer once", async () => {
  const waits = { timer: "Daily limit reached. Try again in 12s.", admin: "Daily limit reached. Try again in 2 days." };
  const parked = [];
  for (const [key, message] of Object.entries(waits)) {
    const session = await perdure.session([call("save", { key }), refuses(429, message), "Saved."]);
    const { turnId } = await session.send("Save it");
    await session.until("turn.waiting");
    const handle = perdure.temporal.workflow.getHandle(`turn/${turnId}`);
    await eventually(async () => (await handle.query("status")).waitingFor === "quota");
    assert.deepEqual((await handle.describe()).raw.pendingActivities, []);
    parked.push({ key, session, turnId });
  }
  const streaming = await perdure.session([["Half ", never], "and half."]);
  const cutOff = await streaming.send("Go");
  await streaming.until("text.delta");
  const before = await api.get(`/v1/turns/${parked[1].turnId}`);

  for (const name of ["perdure", "postgres", "temporal"]) process.kill(runningProcess(perdure.home, name), "SIGKILL");
  await perdure.main.exited;
  await perdure.restart();

  assert.equal((await api.ended(parked[0].turnId)).status, "completed");
  assert.deepEqual(await api.get(`/v1/turns/${parked[1].turnId}`), before);
  await api.request("DELETE", "/v1/admin/cooldowns");
  for (const { key, session, turnId } of parked) {
    const events = await session.untilEnded(turnId);
    assert.deepEqual(
      [shownText(events), ofType(events, "turn.waiting").length, mock.toolRuns(key).length],
      ["Saved.", 1, 1],
    );
    assert.deepEqual([await reasonsOf(turnId), session.requests.length], [[null, "quota_exhausted", null], 3]);
  }
  await api.ended(cutOff.turnId);
  assert.deepEqual(await reasonsOf(cutOff.turnId), ["interrupted", null]);
});

test("a quota that keeps saying no outlasts the limit on a workflow's history", async () => {
  const session = await perdure.session((_, number) =>
    number < 100 ? refuses(429, "Daily limit. Try again in 1ms.") : "Yes.",
  );
  const { turnId } = await session.send("Hi");
  assert.equal((await api.ended(turnId)).text, "Yes.");
  const { events } = await perdure.historyOf(`turn/${turnId}`);
  assert.ok(events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId);
});

test("a host that never completes a connection is given up after one attempt", async () => {
  const { id } = await api.post("/v1/sessions", { model: "mute/m" });
  const turn = await api.session(id).ask("Hi");
  assert.deepEqual([turn.error.reason, await reasonsOf(turn.id)], ["timeout", ["timeout"]]);
});
