import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt, exceptionFrame, openStream, startRawProvider } from "./raw-provider.ts";

const raw = await startRawProvider();
after(raw.close);

const lines = readFileSync(join(process.env.TEST_PROVIDER_DATA, "provider-errors.jsonl"), "utf8").trim().split("\n");

for (const { id, protocol, status, headers, body, midStream, exceptionType, now, expect } of lines.map((line) =>
  JSON.parse(line),
)) {
  const fault = exceptionType ? exceptionFrame(exceptionType, body) : body;
  const inStream = (send) => async (response) => {
    const { writer, write } = openStream(response, protocol);
    // The model's words must not decide the reason.
    await send(write, writer.start() + writer.text("Insufficient balance, says the content filter."));
    response.end();
  };
  const ways = midStream
    ? {
        first: inStream((write) => write(fault)),
        "after text": inStream((write, text) =>
          write(text)
            .then(() => sleep(10))
            .then(() => write(fault)),
        ),
        "in one chunk with text": inStream((write, text) => write(text + fault)),
      }
    : { "as a refusal": (response) => response.writeHead(status, headers).end(body) };

  for (const [way, handler] of Object.entries(ways)) {
    test(`${id}, ${way}`, async (t) => {
      if (now) t.mock.timers.enable({ apis: ["Date"], now: new Date(now) });
      raw.answer(handler);
      const { reason, retryAfterMs } = await attempt(protocol, raw.url);
      assert.deepEqual(
        { reason, retryAfterMs, requests: raw.requests },
        { retryAfterMs: undefined, ...expect, requests: 1 },
      );
    });
  }
}
