import type { ProviderConfig } from "../../schema/config.ts";
import type { ModelEvent, ModelRequest } from "../providers/provider.ts";
import { streamModel, type StreamOptions } from "../providers/stream-model.ts";
import type { Asked } from "./gateway.ts";

const ofThisHop = /^(host|connection|keep-alive|content-length|transfer-encoding|accept-encoding)$/;

/**
 * Sends an engine's request on as it is, with `credential` over its own headers, and copies the answer back.
 * The protocol's adapter reads that answer too, so deadlines, failures and usage are a native call's.
 */
export function relay(
  { request: { url: path, headers: own }, body, response }: Asked,
  provider: ProviderConfig,
  { model }: ModelRequest,
  { credential, ...options }: StreamOptions & { credential: Record<string, string> },
): AsyncIterable<ModelEvent> {
  const headers = new Headers(Object.entries(own).filter(([name]) => !ofThisHop.test(name)) as [string, string][]);
  for (const [name, value] of Object.entries({ ...credential, ...provider.headers })) headers.set(name, value);

  const send: typeof fetch = async (url, init) => {
    const target = new URL(new URL(path!, "http://gateway").search, url as string);
    const answer = await fetch(target, { method: "POST", headers, body, signal: init?.signal, redirect: "manual" });
    if (!answer.ok || !answer.body) return answer;
    response.writeHead(200, { "content-type": "text/event-stream" });
    const copy = new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, next) {
        next.enqueue(bytes);
        if (!response.writableEnded) response.write(bytes);
      },
    });
    return new Response(answer.body.pipeThrough(copy), answer);
  };
  return streamModel(
    provider,
    { model, system: "", messages: [], tools: [], toolChoice: "auto" },
    { ...options, send },
  );
}
