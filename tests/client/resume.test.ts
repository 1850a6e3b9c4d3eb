import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { createClient } from "perdure/client";

test("wherever its connections are cut, a stream gives each event once and in order", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.string({ unit: "grapheme" }), { maxLength: 8 }),
      fc.array(fc.nat(300), { maxLength: 2 }),
      fc.integer({ min: 1, max: 40 }),
      async (texts, cuts, chunkSize) => {
        const log = [...texts.map((text) => ({ type: "text.delta", text })), { type: "turn.ended" }].map(
          (event, index) => ({ ...event, turnId: "t", id: index + 1 }),
        );
        async function fetch(url) {
          const rest = log.slice(Number(new URL(url).searchParams.get("after")));
          const frames = rest.map(({ id, ...event }) => `:\n\nid: ${id}\ndata: ${JSON.stringify(event)}\n\n`);
          const bytes = Buffer.from(frames.join("")).subarray(0, cuts.pop());
          function* chunks() {
            for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
            throw new TypeError("terminated");
          }
          return new Response(ReadableStream.from(chunks()));
        }
        const client = createClient({ url: "http://127.0.0.1", key: "dummy", fetch });
        assert.deepEqual(await Array.fromAsync(client.turnEvents({ sessionId: "s", turnId: "t" })), log);
      },
    ),
    { seed: 7, numRuns: 15 },
  ));

test("a client gives up on a server that stays away, and at once when it is aborted", async () => {
  const settings = { url: "http://127.0.0.1", key: "dummy", fetch: () => Promise.reject(new TypeError()) };
  await assert.rejects(createClient({ ...settings, retryForMs: 0 }).get("/v1/sessions"), { code: "unreachable" });
  const waiting = createClient(settings).events("s", { signal: AbortSignal.timeout(10) });
  await assert.rejects(waiting.next(), { name: "TimeoutError" });
});
