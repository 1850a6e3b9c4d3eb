import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { stopAt } from "../../activities/output/stop-at.ts";

const words = (minLength) => fc.string({ unit: fc.constantFrom("a", "b", "c"), minLength, maxLength: 4 });

test("text ends where a model that writes one character at a time would stop, however it is cut up", async () => {
  const property = fc.property(
    fc.array(words(0)),
    fc.array(words(1), { minLength: 1, maxLength: 3 }),
    (deltas, stops) => {
      let shown = "";
      const take = stopAt(stops, ({ delta = "" }) => (shown += delta));
      for (const delta of deltas) take({ type: "text", delta });
      take({ type: "finish", reason: "stop" });
      let written = "";
      for (const char of deltas.join("")) {
        written += char;
        const ended = stops.filter((stop) => written.endsWith(stop)).map(({ length }) => length);
        if (ended.length > 0) return assert.equal(shown, written.slice(0, -Math.max(...ended)));
      }
      assert.equal(shown, written);
    },
  );
  return fc.assert(property, { seed: 7, numRuns: 500 });
});
