import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { listen } from "../support/listen.ts";

/** A protobuf message, as the values of each field number. */
function decode(bytes) {
  const fields = {};
  let at = 0;
  const take = (length) => bytes.subarray(at, (at += length));
  function varint() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
  }
  const readers = { 0: varint, 1: () => take(8), 2: () => take(varint()), 5: () => take(4) };
  while (at < bytes.length) {
    const tag = varint();
    (fields[tag >> 3] ??= []).push(readers[tag & 7]());
  }
  return fields;
}

const inside = (message, field) => (message[field] ?? []).map(decode);
const valueOf = (any) => any[1]?.[0].toString() ?? any[3]?.[0] ?? inside(inside(any, 5)[0] ?? {}, 1).map(valueOf);

/** Takes OTLP over HTTP. `bodies` is everything that was sent. */
export async function startCollector() {
  const [spans, bodies] = [[], []];
  const server = createServer(async (request, response) => {
    bodies.push(await buffer(request));
    const scopes = inside(decode(bodies.at(-1)), 1).flatMap((resource) => inside(resource, 2));
    for (const span of scopes.flatMap((scope) => inside(scope, 2))) {
      const [traceId, id, parentId] = [1, 2, 4].map((field) => span[field]?.[0].toString("hex"));
      const attributes = inside(span, 9).map((pair) => [String(pair[1][0]), valueOf(inside(pair, 2)[0])]);
      spans.push({ traceId, id, parentId, name: String(span[5][0]), attributes: Object.fromEntries(attributes) });
    }
    response.end();
  });
  return { ...(await listen(server)), spans, bodies };
}
