import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { mentioned } from "../../activities/delegation/mentions.ts";
import { graphFault } from "../../schema/task-graph.ts";

const handles = ["critic", "code-review"];

test("a graph is refused exactly when its tasks have no order", async () => {
  const graphs = fc.array(fc.array(fc.nat(7), { maxLength: 2 }), { minLength: 1, maxLength: 8 });
  const property = fc.property(graphs, (edges) => {
    const tasks = edges.map((on, key) => ({ key: String(key), dependsOn: on.map(String) }));
    const done = new Set();
    for (const _ of tasks)
      for (const { key, dependsOn } of tasks) if (dependsOn.every((on) => done.has(on))) done.add(key);
    assert.equal(graphFault(tasks) === undefined, done.size === tasks.length);
  });
  await fc.assert(property, { seed: 5, numRuns: 3000 });
});

test("a cycle through 1,000 tasks is named briefly", () => {
  const tasks = Array.from({ length: 1000 }, (_, n) => ({ key: `t${n}`, dependsOn: [`t${(n + 1) % 1000}`] }));
  assert.match(graphFault(tasks).message, /t0 → t1 .* t9 → … → t0$/);
});

const mentions = [
  "@critic",
  "(@critic)",
  "@CRITIC,",
  "ask @critic.",
  "请@critic看看",
  "**@critic**",
  "`a` @critic `b`",
];
const others = [
  "me@critic.example",
  "é@critic",
  "@critic.example",
  "@critics",
  "@critic-two",
  "@critic/package",
  "https://example.com/@critic",
  "`@critic`",
  "`` ` @critic ``",
  "\n```ts\n@critic\n\n@critic\n```\n",
  "\r\n~~~\r\n@critic\r\n~~~\r\n",
];

test("a handle counts in prose, and not in an address, a path or code", async () => {
  const property = fc.property(fc.array(fc.constantFrom(...mentions, ...others), { maxLength: 5 }), (pieces) => {
    const expected = pieces.some((piece) => mentions.includes(piece)) ? ["critic"] : [];
    assert.deepEqual(mentioned(pieces.join(" "), handles), expected);
  });
  await fc.assert(property, { seed: 5, numRuns: 2000 });
  assert.deepEqual(mentioned("A lone ` and @code-review, @critic, @critic\n```\n@x", handles), handles);
});
