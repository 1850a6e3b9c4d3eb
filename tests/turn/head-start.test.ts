import assert from "node:assert/strict";
import { after, test } from "node:test";
import { call, refuses } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";

const perdure = await startPerdure();
after(perdure.close);

/** Runs a turn with a failed attempt and a read. Says how many of its steps began ahead of their activities. */
async function earlySteps() {
  const session = await perdure.session([refuses(503), call("current_time"), "Done"]);
  const { id, text } = await session.ask("Go");
  const { events } = await perdure.historyOf(`turn/${id}`);
  const attempts = events.filter(
    (event) => event.activityTaskScheduledEventAttributes?.activityType.name === "callModel",
  );
  assert.deepEqual([text, session.requests.length, attempts.length], ["Done", 3, 3]);
  return (await perdure.sql`select from steps where turn_id = ${id} and claim < ${2 ** 31}`).count;
}

test("a lone worker begins work early, each attempt once and with its activity, and stops when it has company", async () => {
  const errors = [];
  const earlyIs = (count) =>
    eventually(async () => (await earlySteps().catch((error) => errors.push(error))) === count);
  await earlyIs(1);
  await perdure.addWorker();
  await earlyIs(0);
  assert.deepEqual(errors, []);
});
