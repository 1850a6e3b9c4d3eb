import type { ProviderConfig } from "../../schema/config.ts";
import { classify, ModelError } from "./failure.ts";
import { loadProvider } from "./load-provider.ts";
import type { ModelEvent, ModelRequest } from "./provider.ts";

/** One upstream attempt. It ends with a `finish` event, or throws a ModelError or the signal's reason. */
export async function* streamModel(
  settings: ProviderConfig,
  request: ModelRequest,
  { signal, idleMs }: { signal: AbortSignal; idleMs: number },
): AsyncGenerator<ModelEvent> {
  const provider = await loadProvider(settings.protocol);
  const idle = new AbortController();
  using deadline = setTimeout(() => idle.abort(new ModelError("timeout", `Nothing came for ${idleMs} ms.`)), idleMs);
  const either = AbortSignal.any([signal, idle.signal]);

  // The SDKs hide keep-alives, so the deadline is refreshed by raw bytes.
  const watchedFetch: typeof fetch = async (input, init) => {
    const response = await fetch(input, init);
    const watcher = new TransformStream({ transform: (bytes, next) => (deadline.refresh(), next.enqueue(bytes)) });
    return new Response(response.body?.pipeThrough(watcher), response);
  };

  let finished = false;
  try {
    for await (const event of provider(settings, request, { signal: either, fetch: watchedFetch })) {
      // Most SDKs end their loop quietly on an abort.
      either.throwIfAborted();
      finished ||= event.type === "finish";
      yield event;
    }
  } catch (error) {
    throw either.aborted ? either.reason : classify(error);
  }
  if (finished) return;
  either.throwIfAborted();
  throw new ModelError("server_error", "The stream ended before the answer did.");
}
