import assert from "node:assert/strict";
import { test } from "node:test";
import { LongRunning } from "../../activities/long-running.ts";

test("an early outcome is kept for its activity, unless it is a wait, which may be over by then", async () => {
  const waiting = { kind: "waiting", wait: { waitingFor: "approval", until: 1 } };
  const outcomes = [waiting, { kind: "proceed" }, { kind: "ended" }];
  const runs = new LongRunning(
    () => "call",
    async () => outcomes.shift(),
  );
  const seen = [await runs.beginEarly({}), await runs.beginEarly({}), await runs.beginEarly({})];
  assert.deepEqual(seen, [waiting, { kind: "proceed" }, { kind: "proceed" }]);
});
