// Calls the adapters and their SDKs without the rest of Perdure.
import { loadProvider } from "../../activities/providers/load-provider.ts";
import type { ModelRequest } from "../../activities/providers/provider.ts";
import { Upstream } from "../../activities/providers/upstream.ts";
import { provider } from "../../schema/config/providers.ts";

export { ofType } from "../support/client.ts";

export const protocols = ["openai-chat", "openai-responses", "anthropic", "gemini", "bedrock", "ollama"];

export const textOf = (events) => events.flatMap(({ type, delta }) => (type === "text" ? [delta] : [])).join("");

export async function ask(given, fields: Partial<ModelRequest> = {}, send = fetch) {
  const settings = provider.parse(given);
  const messages: ModelRequest["messages"] = [{ role: "user", parts: [{ type: "text", text: "Go" }] }];
  const request = { model: "m", system: "", messages, tools: [], toolChoice: "auto" as const, ...fields };
  const stream = await loadProvider(settings.protocol);
  using upstream = new Upstream(new AbortController().signal, { totalMs: 60_000 }, send);
  return await Array.fromAsync(stream(settings, request, upstream));
}

/** The events of a response that arrives in exactly these chunks, which a socket would not promise. */
export function decode(protocol, chunks: Uint8Array[]) {
  const headers = {
    "content-type": protocol === "bedrock" ? "application/vnd.amazon.eventstream" : "text/event-stream",
  };
  const body = () =>
    ReadableStream.from(chunks.filter(({ length }) => length > 0).map((chunk) => new Uint8Array(chunk)));
  return ask(
    { protocol, baseUrl: "http://127.0.0.1:9", apiKey: "dummy" },
    {},
    async () => new Response(body(), { headers }),
  );
}
