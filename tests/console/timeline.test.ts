import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { draftOf, withNewer, withOlder } from "../../api/console/chat/timeline.ts";

const options = { seed: 8, numRuns: 200 };

test("whenever the transcript was read, it and the draft are a prefix of the answer, with nothing twice", () => {
  const steps = fc.array(fc.array(fc.string({ minLength: 1 }), { maxLength: 4 }), { minLength: 1, maxLength: 4 });
  const holds = (script, readAt, seenTo) => {
    const events = script
      .flatMap((deltas) => [...deltas.map((text) => ({ type: "text.delta", text })), { type: "step.finished" }])
      .map((event, index) => ({ ...event, id: index + 1 }));
    const finished = events.slice(0, readAt).filter(({ type }) => type === "step.finished");
    const draft = draftOf(events.slice(0, seenTo), finished.at(-1)?.id ?? 0).text;
    const own = (script[finished.length] ?? []).join("");
    assert.ok(own.startsWith(draft));
    if (seenTo >= events.length) assert.equal(draft, own);
  };
  return fc.assert(fc.property(steps, fc.nat(20), fc.nat(20), holds), options);
});

test("reads after growth, rewinds and paging always add up to an end of the conversation", () => {
  const change = fc.record({ keep: fc.nat(30), add: fc.nat(8), older: fc.boolean() });
  const holds = (changes) => {
    let [chain, known, next] = [[], undefined, 0];
    const read = (end, since) => {
      const start = Math.max(end - 5, chain.findIndex(({ id }) => id === since) + 1);
      return { items: chain.slice(start, end), nextCursor: chain[start - 1]?.id ?? null, turns: [] };
    };
    for (const { keep, add, older } of changes) {
      chain = [...chain.slice(0, keep), ...Array.from({ length: add }, () => ({ id: `m${next++}` }))];
      known = withNewer(known, read(chain.length, known?.items.at(-1)?.id));
      if (older && known.nextCursor) known = withOlder(known, read(chain.length - known.items.length));
      const start = chain.length - known.items.length;
      assert.deepEqual([known.items, known.nextCursor], [chain.slice(start), chain[start - 1]?.id ?? null]);
    }
  };
  return fc.assert(fc.property(fc.array(change), holds), options);
});
