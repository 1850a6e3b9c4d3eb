import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { Held } from "../../api/protocols/reply/held.ts";
import { toMessages } from "../../api/protocols/reply/import-history.ts";
import { historyKeys, toExchanges } from "../../api/protocols/reply/transcript.ts";

const holds = (...args) => fc.assert(fc.property(...args), { seed: 7 });
const user = fc.string().map((text) => ({ role: "user", parts: [{ text }] }));
const calls = fc.array(
  fc.record({ callId: fc.constantFrom("a", "b"), name: fc.constant("t"), input: fc.constant({}) }),
);
const assistant = fc.record({ role: fc.constant("assistant"), text: fc.string(), calls });
const history = fc.array(fc.oneof(user, assistant));
const keysOf = (entries) => historyKeys("root", toExchanges(entries));

test("a history that grows keeps its keys, and an edit changes every later one", async () => {
  await holds(history, user, history, (start, edited, rest) => {
    const [before, grown] = [keysOf(start), keysOf([...start, edited, ...rest])];
    assert.deepEqual(grown.slice(0, before.length), before);
    const changed = keysOf([...start, { role: "user", parts: [{ text: `${edited.parts[0].text}!` }] }, ...rest]);
    assert.equal(changed.filter((key) => grown.includes(key)).length, before.length);
  });
});

test("an imported history gives each call an id of its own, and one result right after it", async () => {
  const check = async (entries) => {
    const messages = await toMessages(toExchanges(entries), "messages", async () => []);
    const [seen, open] = [new Set(), []];
    for (const { role, parts } of messages) {
      if (role === "tool") assert.equal(parts[0].callId, open.shift());
      else assert.deepEqual(open.splice(0, Infinity, ...parts.flatMap(({ callId }) => callId ?? [])), []);
      for (const callId of open) seen.add(callId);
    }
    assert.deepEqual([open, seen.size], [[], entries.flatMap((entry) => entry.calls ?? []).length]);
  };
  await fc.assert(fc.asyncProperty(history, check), { seed: 7 });
});

test("a replay gives exactly the text that the client lacks", async () => {
  await holds(fc.array(fc.string()), fc.nat(60), (deltas, length) => {
    const had = deltas.join("").slice(0, length);
    const held = new Held([{ role: "assistant", text: had, calls: [] }]);
    assert.equal(had + deltas.map((text) => held.fresh({ type: "text.delta", text })).join(""), deltas.join(""));
  });
});
