import type { ProviderConfig } from "../../schema/config.ts";
import { loadProvider } from "./load-provider.ts";
import type { ModelEvent, ModelRequest } from "./provider.ts";
import { type Send, sendForStream } from "./send.ts";
import { type Deadlines, Upstream } from "./upstream.ts";

export interface StreamOptions extends Deadlines {
  signal: AbortSignal;
  /** Of text and reasoning together. */
  maxChars?: number;
  send?: Send;
}

/** One upstream attempt. It ends with a `finish` event, or throws a ModelError or the signal's reason. */
export async function* streamModel(
  settings: ProviderConfig,
  request: ModelRequest,
  { signal, idleMs, totalMs, maxChars = Infinity, send = sendForStream }: StreamOptions,
): AsyncGenerator<ModelEvent> {
  const provider = await loadProvider(settings.protocol);
  using upstream = new Upstream(signal, { idleMs, totalMs }, send);
  let finished = false;
  let chars = 0;
  try {
    for await (const event of provider(settings, request, upstream)) {
      if ("delta" in event && (chars += event.delta.length) > maxChars) upstream.stopEndless(`${maxChars} characters`);
      // Most SDKs end their loop quietly on an abort.
      upstream.signal.throwIfAborted();
      finished ||= event.type === "finish";
      yield event;
    }
  } catch (error) {
    throw upstream.failure(error);
  }
  if (!finished) throw upstream.failure();
}
