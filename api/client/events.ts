import { createParser } from "eventsource-parser";
import { backOff, type Transport } from "./transport.ts";
import type { StreamEvent } from "./types.ts";

export interface StreamOptions {
  /** The id of the last event that you have. Without it, the stream starts at the oldest that is kept. */
  after?: number;
  signal?: AbortSignal;
  /** Told when the stream connects, and when it breaks off. */
  onConnection?: (connected: boolean) => void;
}

/** Three of the server's keep-alives. A connection that is silent for so long has died without a word. */
const silenceMs = 45_000;

/** The events of one connection, as they arrive together, until it ends or breaks. */
async function* read(response: Response, signal?: AbortSignal): AsyncGenerator<StreamEvent[]> {
  const reader = (response.body as ReadableStream<Uint8Array>).getReader();
  const close = () => void reader.cancel().catch(() => {});
  const decoder = new TextDecoder();
  const events: StreamEvent[] = [];
  const parser = createParser({
    onEvent: ({ id, data }) => events.push(Object.assign(JSON.parse(data) as StreamEvent, { id: Number(id) })),
  });
  try {
    while (!signal?.aborted) {
      const silence = setTimeout(close, silenceMs);
      const chunk = await reader.read().catch(() => undefined);
      clearTimeout(silence);
      if (!chunk?.value) return;
      parser.feed(decoder.decode(chunk.value, { stream: true }));
      yield events.splice(0);
    }
  } finally {
    close();
  }
}

/**
 * A session's events, in order and once each, over as many connections as it takes. `first` is a stream that is
 * already open. It throws when the signal aborts or the server refuses, as it does once the session is deleted.
 */
export async function* followEvents(
  transport: Transport,
  sessionId: string,
  { after, signal, onConnection, resumeForMs }: StreamOptions & { resumeForMs: number },
  first?: Response,
): AsyncGenerator<StreamEvent, never> {
  for (let response = first, failures = 0; ; response = undefined) {
    const request = { params: { id: sessionId }, query: { after }, signal, retryForMs: resumeForMs };
    response ??= await transport("get", "/v1/sessions/{id}/events", request);
    onConnection?.(true);
    for await (const events of read(response, signal)) {
      failures = 0;
      for (const event of events) {
        after = event.id;
        yield event;
      }
    }
    signal?.throwIfAborted();
    onConnection?.(false);
    await backOff(failures++, signal);
  }
}

/** One turn's events, up to its end. */
export async function* ofTurn(events: AsyncIterable<StreamEvent>, turnId: string): AsyncGenerator<StreamEvent, void> {
  for await (const event of events) {
    if (event.turnId !== turnId) continue;
    yield event;
    if (event.type === "turn.ended") return;
  }
}
