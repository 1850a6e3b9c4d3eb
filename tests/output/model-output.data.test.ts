import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { everySplit, readOutput } from "./read-output.ts";

const lines = readFileSync(join(process.env.TEST_PROVIDER_DATA, "model-output.jsonl"), "utf8").trim().split("\n");

for (const { id, input, tools, expect } of lines.map((line) => JSON.parse(line))) {
  test(`${id}, whole and split at every position`, () => {
    for (const deltas of everySplit(input.text)) {
      const { outcome, streamed } = readOutput(deltas, { tools, toolCalls: input.toolCalls });
      assert.deepEqual(outcome, { rejected: [], ...expect }, JSON.stringify(deltas));
      if (!id.includes("orphan")) assert.equal(streamed, expect.text);
      const held = readOutput(deltas, { tools, toolCalls: input.toolCalls, startsInReasoning: true });
      assert.deepEqual(held.outcome, outcome);
    }
  });
}
