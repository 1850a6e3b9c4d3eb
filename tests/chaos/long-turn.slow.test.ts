import assert from "node:assert/strict";
import { test } from "node:test";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";

async function* runsOf({ temporal }, workflowId) {
  let { firstRunId: runId } = (await temporal.workflow.getHandle(workflowId).describe()).raw.workflowExecutionInfo;
  while (runId) {
    const handle = temporal.workflow.getHandle(workflowId, runId);
    const { events } = await handle.fetchHistory();
    yield { events, bytes: (await handle.describe()).historySize };
    runId = events.at(-1).workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
  }
}

test("500 steps on an 800 KB conversation complete, with a flat history that holds no content", async () => {
  await using perdure = await startPerdure({ config: { limits: { maxSteps: 600 } } });
  const session = await perdure.session((_, number) => {
    // The mock would otherwise keep every request, a gigabyte in all.
    session.requests.fill(null);
    const key = `PRIVATE input ${number}`;
    perdure.mock.onTool(key, () => "PRIVATE output ".repeat(number < 100 ? 340 : 5));
    return number < 500 ? ["PRIVATE text. ", call("save", { key })] : "PRIVATE answer";
  });
  for (let count = 0; count < 40; count++) {
    await session.send("PRIVATE history ".repeat(1280), { mode: "store", role: count % 2 ? "assistant" : "user" });
  }
  const turn = await session.ask("PRIVATE question");
  assert.equal(turn.status, "completed");
  assert.equal(session.requests.length, 501);
  await perdure.temporal.workflow.getHandle(turn.workflowId).result();

  const runs = await Array.fromAsync(runsOf(perdure, turn.workflowId));
  assert.ok(runs.length > 1, "the turn continued as new");
  const perStep = runs.slice(0, -1).map(({ events, bytes }) => {
    const steps = events.filter(
      (event) => event.activityTaskScheduledEventAttributes?.activityType.name === "callModel",
    );
    return bytes / steps.length;
  });
  assert.ok(
    Math.max(...perStep) < Math.min(...perStep) * 1.05 && perStep[0] < 4000,
    `bytes a step: ${perStep.join(", ")}`,
  );

  const decoded = (value) =>
    value instanceof Uint8Array
      ? Buffer.from(value).toString()
      : value && typeof value === "object"
        ? Object.values(value).map(decoded).join()
        : String(value);
  const everything = decoded(runs);
  assert.ok(everything.includes("tool: save") && everything.includes("chat/m0"), "activities have summaries");
  assert.ok(!everything.includes("PRIVATE"));
});
