import assert from "node:assert/strict";
import { after, test } from "node:test";
import { freePort } from "../support/environment.ts";
import { attempt, openStream, protocols, startRawProvider } from "./raw-provider.ts";

const raw = await startRawProvider();
after(raw.close);

const pour = async (response, write) => {
  while (!response.destroyed) await write();
};
const sends = (status, type, body) => (response) => response.writeHead(status, { "content-type": type }).end(body);

test("a provider is asked not to compress, and one with a status past 599 is hung up on", async () => {
  const closed = Promise.withResolvers();
  raw.answer((response) => {
    response.on("close", () => closed.resolve(response.req.headers["accept-encoding"]));
    response.writeHead(600).write("Still open");
  });
  assert.equal((await attempt("openai-chat", raw.url)).reason, "server_error");
  assert.equal(await closed.promise, "identity");
});

for (const protocol of protocols) {
  const streams = (play) => (response) => play(openStream(response, protocol), response);
  const fails = async (handler, expected, words, options?) => {
    raw.answer(handler);
    const error = await attempt(protocol, raw.url, options);
    assert.deepEqual({ reason: error.reason, futile: error.futile }, { futile: false, ...expected }, error.message);
    assert.match(error.message, words);
  };
  const broken = { reason: "server_error" };

  test(`${protocol}: a stream that is empty, cut, reset or garbled is no answer`, async () => {
    const half = ({ writer }) => writer.start() + writer.text("The rate limit") + writer.call("a", "save", "{}");
    await fails(
      streams((_, response) => response.end()),
      broken,
      /./,
    );
    await fails(
      streams((stream, response) => stream.write(half(stream)).then(() => response.end())),
      broken,
      /./,
    );
    await fails(
      streams((stream, response) => stream.write(half(stream).slice(0, -9)).then(() => response.end())),
      broken,
      /./,
    );
    await fails(
      streams((stream, response) => stream.write(half(stream)).then(() => response.destroy())),
      broken,
      /./,
    );
    await fails(
      streams((_, response) => response.end("data: {rate limit\n\n")),
      broken,
      /./,
    );
    await fails((response) => response.writeHead(204).end(), broken, /./);
  });

  test(`${protocol}: a 200 that is not a stream is no answer, and an error in it keeps its reason`, async () => {
    await fails(sends(200, "text/html", "<html>Sign in to the wifi</html>"), broken, /not a stream but text\/html/);
    await fails(sends(200, "application/json", '{"choices":[{"message":{"content":"Hi"}}]}'), broken, /not a stream/);
    const refusal = JSON.stringify({ error: { message: "Invalid API key" } }, null, 2);
    await fails(sends(200, "application/json", refusal), { reason: "auth" }, /Invalid API key/);
    const bare = JSON.stringify({ code: 1113, msg: "余额不足", success: false });
    await fails(sends(200, "application/json", bare), { reason: "billing" }, /余额不足/);
  });

  test(`${protocol}: silence is cut off, before the headers and after them`, async () => {
    await fails(() => {}, { reason: "timeout" }, /Nothing came/, { idleMs: 20 });
    const silent = streams(() => {});
    await Promise.all([
      fails(silent, { reason: "timeout" }, /Nothing came/, { idleMs: 300 }),
      fails(silent, { reason: "timeout", futile: true }, /not ended after 300 ms/, { totalMs: 300 }),
    ]);
  });

  test(`${protocol}: endless bodies are cut off`, async () => {
    const babbles = streams(async ({ writer, write }, response) => {
      await write(writer.start());
      await pour(response, () => write(writer.text("and so on ".repeat(100))));
    });
    await fails(babbles, { ...broken, futile: true }, /50000 characters/, { maxChars: 50_000 });
    const oneLine = streams(({ write }, response) => pour(response, () => write("x".repeat(1 << 20))));
    await fails(oneLine, { ...broken, futile: true }, /a line of/);
    const rants = (response) => {
      response.writeHead(529);
      return pour(response, () => new Promise((sent) => response.write("no ".repeat(10_000), sent)));
    };
    await fails(rants, { reason: "overloaded" }, /^HTTP 529: no no/);
  });

  test(`${protocol}: the SDK repeats nothing by itself`, async () => {
    await using own = await startRawProvider();
    own.answer(sends(500, "application/json", '{"error":{"message":"Oops"}}'));
    assert.deepEqual([(await attempt(protocol, own.url)).reason, own.requests], ["server_error", 1]);
  });

  test(`${protocol}: a closed port is named`, async () => {
    const { reason, message } = await attempt(protocol, `http://127.0.0.1:${await freePort()}`);
    assert.equal(reason, "server_error");
    assert.match(message, /ECONNREFUSED/);
  });
}
