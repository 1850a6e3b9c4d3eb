import { randomBytes } from "node:crypto";
import { EventEmitter, on, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { sameSecret } from "../../infra/digests.ts";

/** An engine's request for the model, which nobody has answered yet. */
export interface Asked {
  request: IncomingMessage;
  body: Buffer<ArrayBuffer>;
  response: ServerResponse;
}

/**
 * The only address that an engine is given for its model. It holds each request until a step takes it, so an engine
 * can make no call that is not budgeted and logged. The token in its URL is good until the signal aborts.
 */
export async function openGateway(signal: AbortSignal) {
  const token = randomBytes(24).toString("base64url");
  const held = new EventEmitter();
  const requests = on(held, "asked", { signal });
  const server = createServer((request, response) => {
    const [, given = "", path] = /^\/([^/]*)([^?]*)/.exec(request.url!) ?? [];
    if (!sameSecret(given, token)) response.writeHead(401).end();
    else if (request.method !== "POST" || !["/v1/messages", "/responses"].includes(path!))
      response.writeHead(404).end();
    else
      buffer(request).then(
        (body) => held.emit("asked", { request, body, response }),
        () => response.destroy(),
      );
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", signal }), "listening", { signal });
  signal.addEventListener("abort", () => server.closeAllConnections());
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}`,
    next: async () => (await requests.next()).value![0] as Asked,
  };
}
