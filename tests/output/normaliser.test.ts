import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { readArguments } from "../../activities/output/read-arguments.ts";
import { everySplit, readOutput } from "./read-output.ts";

fc.configureGlobal({ seed: 20_270_102, numRuns: 1500 });

const tools = ["look"];
const look = (input) => ({ name: "look", arguments: input });
const json = JSON.stringify(look({ at: "sky" }));
const sky = [look({ at: "sky" })];

for (const [name, input, text, toolCalls = [], rejected = []] of [
  ["each kind of block goes", "<thought>a</thought>One <reasoning>b</reasoning> two ", "One  two"],
  ["leading whitespace goes with a later block", "\n\nOne\n<think>a</think>", "One"],
  ["an open block on its own line runs to the end", "One\r\n  <think>a", "One"],
  ["an open tag in prose hides no later block", "A <think> b <thought>c</thought>d", "A <think> b d"],
  ["one closer inside a line is prose", "It ends with </think> always\n", "It ends with </think> always\n"],
  ["a closer alone on a CRLF line ends reasoning", "a\r\n</think> \r\nOne", "One"],
  ["a call before an orphan closer was only considered", `<tool_call>${json}</tool_call>\n</think>\nNo`, "No"],
  ["a lone backtick protects nothing", "a ` b <think>c</think>d", "a ` b d"],
  ["a span closes with as many backticks", "`` ` <think>a</think> ``", "`` ` <think>a</think> ``"],
  ["a shorter run closes no fence", "````\n```\n<think>a</think>\n````", "````\n```\n<think>a</think>\n````"],
  ["a fence inside reasoning is not one", "<think>\n```\n</think>a<think>b</think>", "a"],
  ["calls keep their order", `<tool_call>${json}</tool_call> and <function_call>${json}`, "and", [...sky, ...sky]],
  ["a missing closer loses no call", `<tool_call>${json}\n<tool_call>${json}</tool_call>`, "", [...sky, ...sky]],
  ["a missing brace is put back", `<tool_call>${json.slice(0, -1)}</tool_call>a`, "a", sky],
  ["a missing quote is put back", `<tool_call>${json.replace('y"', "y")}</tool_call>a`, "a", sky],
  ["broken arguments are rejected", '<tool_call>{"name":"look","arguments":{"at":}}</tool_call>a', "a", [], ["look"]],
  ["a block with no name is prose", '<tool_call>{"at":1}</tool_call> ', '<tool_call>{"at":1}</tool_call> '],
  [
    "a parameter keeps its tags, entities and inner newlines",
    '<function name="look">\n<parameter name="at">\n\n</function>&amp;\n</parameter>\n</function>',
    "",
    [look({ at: "\n</function>&amp;" })],
  ],
  ["an unclosed parameter is rejected", "<tool_call><function=look><parameter=at>sk", "", [], ["look"]],
]) {
  test(name, () => {
    for (const deltas of everySplit(input)) {
      assert.deepEqual(readOutput(deltas, { tools }).outcome, { text, toolCalls, rejected }, JSON.stringify(deltas));
    }
  });
}

test("nothing is closed after a length stop", () => {
  const cut = (text, toolCalls) => readOutput([text], { tools, toolCalls, reason: "length" }).outcome;
  assert.deepEqual(cut(`<tool_call>${json}`), { text: "", toolCalls: [], rejected: ["look"] });
  assert.deepEqual(cut(`<tool_call>${json}</tool_call> And`), { text: "And", toolCalls: sky, rejected: [] });
  assert.deepEqual(cut("", [look('{"at":"sky"'), look("")]).rejected, ["look", "look"]);
});

test("a broken stream shows its text and none of its markup", () => {
  assert.equal(readOutput([`One <tool_call>${json}`], { tools, reason: null }).streamed, "One ");
  assert.equal(readOutput(["One `tw"], { reason: null }).streamed, "One `tw");
});

test("an answer that carries on inside a fence is still inside it", () => {
  const rest = `<tool_call>${json}</tool_call>\n\`\`\``;
  const { outcome } = readOutput([rest], { tools, shown: "```\n" });
  assert.deepEqual(outcome, { text: `\`\`\`\n${rest}`, toolCalls: [], rejected: [] });
});

test("a parameter takes the type that its tool's schema gives it", () => {
  const properties = { count: { type: "integer" }, code: { type: "string" } };
  const text = "<tool_call><function=look><parameter=count>3</parameter><parameter=code>3</parameter></function>";
  const { outcome } = readOutput([text], { tools: [{ name: "look", inputSchema: { properties } }] });
  assert.deepEqual(outcome.toolCalls, [look({ count: 3, code: "3" })]);
});

test("text is shown as it comes, also in code and right after long reasoning", () => {
  const text = "If a < b, use `x` or ~y:\n```js\nlet z = <div>";
  assert.equal(readOutput(text.split("")).early, text);
  assert.equal(readOutput(`<think>${"a".repeat(5000)}</think>Hi`.split("")).early, "Hi");
});

test("a model that starts in reasoning shows nothing before its closer", () => {
  assert.equal(readOutput(["Hm.\n", "</think>\n", "Hi"], { startsInReasoning: true }).early, "Hi");
  const { early, streamed } = readOutput(["No closer"], { startsInReasoning: true });
  assert.deepEqual([early, streamed], ["", "No closer"]);
});

const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), size: "medium", maxLength: 30 });
const plain = ["a", " ", "\n", "\r\n", "`", "```", "~~~", "<", ">", "</", "<b>", '"', "{", "}", "😀"];
const markup = ["<think>", "</think>", "<tool_call>", "</tool_call>", '<function name="look">', "</function>", json];

test("text without the tags passes unchanged", async () => {
  await fc.assert(
    fc.property(textOf(...plain), (text) => {
      const { outcome, streamed } = readOutput(text.split(""), { tools });
      assert.deepEqual([outcome.text, streamed], [text, text]);
    }),
  );
});

test("how a stream is cut changes nothing, and the deltas add up to the text unless a closer was orphaned", async () => {
  await fc.assert(
    fc.property(textOf(...plain, ...markup), fc.integer({ min: 1, max: 9 }), (text, size) => {
      const { outcome, streamed } = readOutput(text.match(new RegExp(`[^]{1,${size}}`, "g")) ?? [], { tools });
      assert.deepEqual(outcome, readOutput([text], { tools }).outcome);
      assert.ok(text.includes("</think>") ? streamed.endsWith(outcome.text) : streamed === outcome.text);
    }),
  );
});

/** Every object that one inserted character gives. */
function byTrial(text) {
  const found = new Set();
  for (let at = 0; at <= text.length; at++) {
    for (const char of '"]}') {
      try {
        found.add(JSON.stringify(JSON.parse(text.slice(0, at) + char + text.slice(at))));
      } catch {}
    }
  }
  return [...found];
}

test("arguments that lack one character are repaired exactly when only one object is possible", async () => {
  const word = textOf("a", "x", " ", ",", ":", "]").map((text) => text.slice(0, 3));
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 2 }, word, fc.boolean(), fc.array(tie("value"), { maxLength: 2 }), tie("object")),
    object: fc.dictionary(word, tie("value"), { maxKeys: 2 }),
  }));
  await fc.assert(
    fc.property(object, fc.nat(), (value, pick) => {
      const whole = JSON.stringify(value);
      assert.equal(JSON.stringify(readArguments(whole, { mayClose: false }).input), whole);
      const places = [...whole.matchAll(/["}]/g)];
      const { index } = places[pick % places.length];
      const broken = whole.slice(0, index) + whole.slice(index + 1);
      fc.pre(whole[index] === "}" || !broken.includes("{", broken.lastIndexOf('"')));
      const possible = byTrial(broken);
      const { input, fault } = readArguments(broken, { mayClose: true });
      assert.deepEqual(fault ? [] : [JSON.stringify(input)], possible.length === 1 ? possible : [], broken);
    }),
  );
});
