import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { compileMessages } from "../../activities/prompt/compile-messages.ts";
import { Answer } from "../../activities/turn/answer.ts";
import { trimRepeat } from "../../activities/turn/trim-repeat.ts";
import { createRateLimit } from "../../api/rate-limit.ts";
import { cleanText, streamCleaner } from "../../schema/clean.ts";
import { partsOf, textOf } from "../../schema/message.ts";

fc.configureGlobal({ seed: 20_270_102, numRuns: 500 });

const dirtyText = fc.string({ unit: fc.constantFrom("a", " ", "\0", "\ud83d", "\ude00", "é") });
const cuts = fc.array(fc.nat(80));
function split(text, places) {
  const edges = [0, ...places.toSorted((a, b) => a - b), text.length + 80];
  return edges.slice(1).map((edge, index) => text.slice(edges[index], edge));
}
function trimmed(shown, deltas) {
  const repeat = trimRepeat(shown);
  return deltas.map((delta) => repeat.push(delta)).join("") + repeat.end();
}

test("cleaning a stream gives what cleaning the whole text does, however it is cut", async () => {
  await fc.assert(
    fc.property(dirtyText, cuts, (text, places) => {
      const cleaned = split(text, places).map(streamCleaner());
      assert.equal(cleaned.join(""), cleanText(text));
      assert.ok(cleaned.every((delta) => delta.isWellFormed() && !delta.includes("\0")));
    }),
  );
});

test("a continuation loses the words that it repeats, and no others", async () => {
  const words = fc.uniqueArray(fc.stringMatching(/^[a-z]{4,8}$/), { minLength: 2, maxLength: 12 });
  await fc.assert(
    fc.property(words, fc.nat(), fc.nat(), cuts, (list, a, b, places) => {
      const spaced = list.map((word) => `${word} `);
      const cut = 1 + (a % (list.length - 1));
      const continuation = spaced.slice(b % (cut + 1)).join("");
      assert.equal(trimmed(spaced.slice(0, cut).join(""), split(continuation, places)), spaced.slice(cut).join(""));
    }),
  );
});

test("a short overlap inside a word is not taken for a repeat", () => {
  assert.equal(trimmed("It was a book", ["keeper."]), "keeper.");
  assert.equal(trimmed("Total: 10", ["0 items"]), "0 items");
});

test("a step's deltas add up to its stored text", async () => {
  const event = fc.oneof(
    fc.record({ type: fc.constantFrom("text", "reasoning"), delta: dirtyText }),
    fc.record({
      type: fc.constant("signature"),
      of: fc.constantFrom("text", "reasoning"),
      signature: fc.constant("s"),
    }),
    fc.record({ type: fc.constant("tool_call"), name: fc.string(), arguments: fc.oneof(fc.json(), fc.string()) }),
  );
  await fc.assert(
    fc.property(dirtyText.map(cleanText), fc.array(event), (shown, events) => {
      let deltas = shown;
      const answer = new Answer(shown, { write: (type, text) => (deltas += type === "text.delta" ? text : "") });
      for (const each of [...events, { type: "finish", reason: "stop" }]) answer.add(each);
      assert.deepEqual([answer.text, textOf(answer.parts({ withCalls: true }))], [deltas, deltas]);
    }),
  );
});

test("any history compiles to paired calls with unique ids, and a longer one begins the same", async () => {
  const step = fc.record({
    model: fc.constantFrom("a/x", "b/y"),
    vendorIds: fc.array(fc.constantFrom("0", "1", "f.x:0"), { maxLength: 3 }),
    text: fc.constantFrom("", " ", "Hi"),
  });
  const toMessages = ({ model, vendorIds, text }, index) => {
    const calls = vendorIds.map((vendorId, place) => ({
      type: "tool_call",
      callId: `call_${index}_${place}`,
      vendorId,
      name: "t",
      input: {},
      signature: model,
    }));
    return [
      { role: "user", model: null, parts: [{ type: "text", text: "Go" }] },
      {
        role: "assistant",
        model,
        parts: [{ type: "reasoning", text: "r", signature: model }, { type: "text", text }, ...calls],
      },
      ...calls.toReversed().map(({ callId }) => ({
        role: "tool",
        model: null,
        parts: [{ type: "tool_result", name: "t", callId, output: callId }],
      })),
    ];
  };
  await fc.assert(
    fc.property(fc.array(step, { minLength: 1 }), (steps) => {
      const compiled = compileMessages(steps.flatMap(toMessages), "a/x");
      const idsIn = (message, type) => partsOf(message?.parts ?? [], type).map(({ callId }) => callId);
      const ids = compiled.flatMap((message) => idsIn(message, "tool_call"));
      assert.equal(new Set(ids).size, ids.length);
      assert.ok(ids.every((id) => /^[\w-]{1,40}$/.test(id)));
      compiled.forEach((message, index) =>
        assert.deepEqual(idsIn(compiled[index + 1], "tool_result"), idsIn(message, "tool_call")),
      );
      assert.ok(compiled.flatMap(({ parts }) => parts).every(({ signature }) => signature !== "b/y"));
      const shorter = compileMessages(steps.slice(0, -1).flatMap(toMessages), "a/x");
      assert.deepEqual(compiled.slice(0, shorter.length), shorter);
    }),
  );
});

test("the rate limit lets through a full bucket and its refill, and no more", async () => {
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 20 }),
      fc.array(fc.nat(5000), { maxLength: 200, size: "max" }),
      (perMinute, gaps) => {
        const withinRate = createRateLimit();
        let now = 0;
        const allowed = gaps.filter((gap) => withinRate("user", perMinute, (now += gap))).length;
        assert.ok(allowed >= Math.min(gaps.length, perMinute) && allowed <= perMinute * (1 + now / 60_000));
      },
    ),
  );
});
