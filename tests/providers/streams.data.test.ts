import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { decode, ofType, textOf } from "./direct.ts";

const folder = join(process.env.TEST_PROVIDER_DATA, "streams");
const expected: Record<string, Record<string, unknown>> = JSON.parse(
  readFileSync(join(folder, "expected.json"), "utf8"),
);

function summarise(events) {
  const { vendorReason, usage, reason } = events.at(-1);
  const calls = ofType(events, "tool_call");
  return {
    text: textOf(events),
    toolCalls: calls.map((call) => ({
      id: call.vendorId ?? null,
      name: call.name,
      arguments: JSON.parse(call.arguments || "{}"),
    })),
    hadReasoning: events.some(({ type, of }) => type === "reasoning" || of === "reasoning"),
    hadOpaqueReasoning: events.some(({ signature }) => signature),
    finishReason: ["stop", "unknown"].includes(reason) ? (calls.length > 0 ? "tool_calls" : "stop") : reason,
    rawFinishReason: vendorReason,
    usage,
  };
}

for (const [path, { protocol, vendor: _vendor, note: _note, rawUsage: _raw, ...outcome }] of Object.entries(expected)) {
  const bytes = readFileSync(join(folder, path));
  const place = fc.nat(bytes.length);

  test(`${path} decodes the same whole, byte by byte and cut anywhere`, async () => {
    const check = async (cuts: number[]) => {
      const chunks = [0, ...cuts.toSorted((a, b) => a - b)].map((from, index, all) =>
        bytes.subarray(from, all[index + 1]),
      );
      assert.deepEqual(summarise(await decode(protocol, chunks)), outcome);
    };
    await check([]);
    await check([...bytes.keys()]);
    await fc.assert(fc.asyncProperty(fc.array(place, { maxLength: 40 }), check), { seed: 3, numRuns: 25 });
  });

  test(`${path} is never a shorter answer when it breaks off`, async () => {
    const check = async (length: number) => {
      const events = await decode(protocol, [bytes.subarray(0, length)]).catch(() => []);
      if (events.at(-1)?.type !== "finish") return;
      const { text, toolCalls } = summarise(events);
      assert.deepEqual({ text, toolCalls }, { text: outcome.text, toolCalls: outcome.toolCalls });
    };
    await fc.assert(fc.asyncProperty(place, check), { seed: 3, numRuns: 40 });
    for (const { index, 0: gap } of bytes.toString("latin1").matchAll(/\r?\n\r?\n/g)) await check(index + gap.length);
  });
}
