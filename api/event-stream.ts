import type { ServerResponse } from "node:http";
import { once } from "node:events";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { LoggedEvent } from "../infra/event-log/event-reader.ts";
import { log } from "../infra/log.ts";
import { Refusal } from "../schema/refusal.ts";
import type { Call } from "./route.ts";

const keepAliveMs = 15_000;

export const frame = ({ sequence, event }: LoggedEvent): string =>
  `id: ${sequence}\nevent: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

async function pump(call: Call, outgoing: ServerResponse, chunks: AsyncIterable<string>): Promise<void> {
  using _keepAlive = setInterval(() => {
    if (!outgoing.writableNeedDrain) outgoing.write(":\n\n");
    call.reauthenticate().catch((error) => error instanceof Refusal && outgoing.destroy());
  }, keepAliveMs);
  for await (const chunk of chunks) {
    if (chunk && !outgoing.write(chunk)) await once(outgoing, "drain", { signal: call.signal });
  }
}

/** Sends server-sent events straight to the socket, and takes the next chunk only when the client has room for it. */
export function eventStream(call: Call, chunks: AsyncIterable<string>, headers: Record<string, string> = {}): Response {
  const { outgoing } = call.http.env as HttpBindings;
  outgoing.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-cache",
    "x-accel-buffering": "no",
    ...headers,
  });
  outgoing.flushHeaders();
  void pump(call, outgoing, chunks)
    .catch((error) => call.signal.aborted || log.error({ err: error }, "a stream failed"))
    .finally(() => outgoing.end());
  return RESPONSE_ALREADY_SENT;
}
