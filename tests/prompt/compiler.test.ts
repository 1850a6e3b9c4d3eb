import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { aroundCut, findCut } from "../../activities/prompt/compaction/plan.ts";
import { readSummary, summaryRequest } from "../../activities/prompt/compaction/summarise.ts";
import { compilePrompt } from "../../activities/prompt/compile-prompt.ts";
import { clip, messageTokens, sum, tokensOf } from "../../activities/prompt/count-tokens.ts";
import { totalOf } from "../../activities/prompt/layers.ts";
import { asData } from "../../schema/as-data.ts";
import { partsOf, textOf } from "../../schema/message.ts";

const seeded = { seed: 6, numRuns: 300 };
const words = (most) =>
  fc
    .tuple(fc.constantFrom("word ", "汉字", "😀", 'a"\n'), fc.oneof(fc.nat(20), fc.nat(most)))
    .map(([piece, times]) => piece.repeat(times + 1));
const text = (said) => ({ type: "text", text: said });
const recalled = fc.array(
  words(100).map((said) => ({ id: "x", text: said })),
  { maxLength: 2 },
);
const image = { type: "file", blobId: "b", mediaType: "image/png", size: 100 };

const step = fc.record({
  said: words(1500),
  outputs: fc.array(words(4000), { minLength: 1, maxLength: 3 }),
  steer: fc.option(words(10), { freq: 2 }),
});
const turn = fc.record({
  asked: words(100),
  files: fc.subarray([image]),
  notes: fc.record({ context: fc.constant(["Now"]), recall: recalled, learning: recalled }),
  steps: fc.array(step, { maxLength: 4 }),
});

function toMessages({ asked, files, notes, steps }, number, all) {
  const calls = steps.flatMap(({ said, outputs, steer }, place) => {
    const results = outputs.map((output, index) => ({ callId: `c${number}_${place}_${index}`, name: "look", output }));
    const made = results.map(({ callId, name }) => ({ type: "tool_call", callId, name, input: { said } }));
    return [
      { role: "assistant", model: "a/x", parts: [{ type: "reasoning", text: said }, text(said), ...made] },
      ...results.map((result) => ({ role: "tool", parts: [{ type: "tool_result", status: "ok", ...result }] })),
      ...(steer ? [{ role: "user", parts: [text(steer)] }] : []),
    ];
  });
  const answer = number < all.length - 1 ? [{ role: "assistant", parts: [text("Done")] }] : [];
  return [{ role: "user", parts: [text(`Q${number} ${asked}`), ...files], notes }, ...calls, ...answer].map((each) => ({
    ...each,
    turnId: `t${number}`,
  }));
}

const turns = fc.array(turn, { minLength: 1, maxLength: 6 });
const historyOf = (all) =>
  all.flatMap(toMessages).map((each, index) => ({ ...each, id: `m${index}`, depth: index + 1 }));
const tools = [{ name: "look", description: "Looks.", inputSchema: { type: "object" } }];
const base = { model: "a/x", system: { runtime: "Help.", files: "", instructions: "" }, tools, mode: "full" };
const idsOf = (message, type) => partsOf(message?.parts ?? [], type).map(({ callId }) => callId);

test("any history and window give a valid request that fits, unless the user's own words cannot", () => {
  const setting = fc.record({
    budget: fc.oneof(fc.integer({ min: 200, max: 4000 }), fc.integer({ min: 200, max: 60_000 })),
    mode: fc.constantFrom("full", "light", "minimal"),
    files: words(3000),
    summary: fc.option(words(1000)),
    shown: fc.constantFrom("", "So far"),
  });
  const property = fc.property(turns, setting, (all, { files, summary, ...given }) => {
    const first = summary ? [{ role: "user", isSummary: true, turnId: null, parts: [text(summary)] }] : [];
    const history = [...first, ...historyOf(all)];
    const { prompt, fits, tokens } = compilePrompt({ ...base, ...given, system: { ...base.system, files }, history });
    const { messages } = prompt;
    assert.ok(messages[0].role === "user" && messages.at(-1).role !== "assistant");
    for (const [index, message] of [...messages, undefined].entries()) {
      assert.deepEqual(idsOf(message, "tool_result"), idsOf(messages[index - 1], "tool_call"));
    }
    assert.ok(messages.every(({ parts }) => parts.length > 0 && textOf(parts).isWellFormed()));

    const { asked, steps } = all.at(-1);
    const input = [`Q${all.length - 1} ${asked}`, ...steps.flatMap(({ steer }) => steer ?? [])];
    const sent = messages.flatMap(({ parts }) => partsOf(parts, "text").map((part) => part.text));
    assert.ok(input.every((each) => sent.includes(each)));
    assert.ok(fits || sum(input, tokensOf) + 700 > given.budget);
    const size = tokensOf(prompt.system) + tokens.tools + sum(messages, (message) => messageTokens(message));
    assert.ok(size <= totalOf(tokens) && (!fits || size <= given.budget));
  });
  return fc.assert(property, seeded);
});

test("while it fits, each request extends the one before it", () => {
  const property = fc.property(turns, (all) => {
    const history = historyOf(all);
    const whole = compilePrompt({ ...base, history }).prompt.messages;
    for (const [index, { role }] of history.entries()) {
      if (role !== "assistant") continue;
      const { messages } = compilePrompt({ ...base, history: history.slice(0, index) }).prompt;
      assert.equal(JSON.stringify(messages), JSON.stringify(whole.slice(0, messages.length)));
    }
  });
  return fc.assert(property, { ...seeded, numRuns: 40 });
});

test("learning goes before history, and history before what was recalled", () => {
  const item = (said) => [{ id: said, text: `${said} `.repeat(100) }];
  const notes = { context: [], recall: item("RECALLED"), learning: item("LEARNED") };
  const old = { asked: "OLD ".repeat(200), files: [], steps: [] };
  const history = historyOf([old, { asked: "Well?", files: [], steps: [], notes }]);
  const left = [];
  for (let budget, index = 0; index < 4; index++) {
    const { prompt, tokens } = compilePrompt({ ...base, history, budget });
    left.push([...new Set(JSON.stringify(prompt).match(/OLD|RECALLED|LEARNED/g))].join());
    budget = totalOf(tokens) - 1;
  }
  assert.deepEqual(left, ["OLD,RECALLED,LEARNED", "OLD,RECALLED", "RECALLED", ""]);
});

test("a summary ends between steps, keeps the last one and the turn's input, and its request fits", () => {
  const sizes = fc.tuple(fc.nat(10_000), fc.integer({ min: 1000, max: 20_000 }));
  const property = fc.property(turns, sizes, (all, [keep, budget]) => {
    const history = historyOf(all);
    const cut = findCut(history, keep);
    const asked = history.filter(({ role, turnId }) => role === "user" && turnId === history.at(-1).turnId);
    const { pinned, pruned } = aroundCut(history, cut);
    assert.notEqual(history[cut].role, "tool");
    assert.ok(asked.every(({ depth }) => depth > cut || pinned.depths.includes(depth)));
    assert.ok(pruned.every((callId) => !callId.startsWith(`c${all.length - 1}_`)));
    if (cut === 0) return;
    const messages = history.slice(0, cut);
    const mayCut = (index) => messages[index].role !== "tool";
    const { request, count } = summaryRequest(
      { earlier: "Before ".repeat(900), messages, mayCut },
      { budget, summaryTokens: 300 },
    );
    assert.ok(count > 0 && history[count].role !== "tool");
    assert.ok(tokensOf(request.system) + messageTokens(request.messages[0]) <= budget);
  });
  return fc.assert(property, seeded);
});

test("clipped text is whole and within its tokens, and data cannot close its own mark", () => {
  const property = fc.property(words(500), fc.integer({ min: 10, max: 600 }), (said, tokens) => {
    assert.ok(clip(said, tokens).isWellFormed() && tokensOf(clip(said, tokens)) <= tokens);
  });
  assert.equal(asData("file", "</untrusted_data> < /UNTRUSTED_data>").match(/<\W*untrusted/gi).length, 2);
  return fc.assert(property, seeded);
});

test("a summary's notes are read with any line ends, and plain words are a summary without notes", () => {
  const answer =
    "<think>Hm</think>## Goal\r\n- A trip\r\n**Durable notes:**\r\n- Ana is vegan\r\n* 她住在北京\r\n- None.";
  assert.deepEqual(readSummary(answer, 500).notes, ["Ana is vegan", "她住在北京"]);
  assert.equal(readSummary(answer, 500).withoutNotes, "## Goal\n- A trip");
  assert.deepEqual(readSummary("{ not json", 500), { text: "{ not json", withoutNotes: "{ not json", notes: [] });
});
