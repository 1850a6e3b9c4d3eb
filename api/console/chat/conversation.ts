import { batch, computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { PerdureError, type StreamEvent } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { refresh } from "../data/queries.ts";
import { draftOf, type Transcript, withNewer, withOlder } from "./timeline.ts";

const pageSize = 60;
const streamed = new Set(["text.delta", "reasoning.delta", "tool.output"]);

/** A session's messages, kept current. Deltas come from the stream, and any other event has the transcript read again. */
export function createConversation(id: string) {
  const transcript = signal<Transcript>();
  const events = signal<StreamEvent[]>([]);
  const error = signal<Error>();
  const read = (query: { since?: string; cursor?: string }) =>
    api.get("/v1/sessions/{id}/transcript", { params: { id }, query: { ...query, limit: pageSize } });

  async function readNewer() {
    const next = await read({ since: transcript.value?.items.at(-1)?.id });
    batch(() => {
      transcript.value = withNewer(transcript.value, next);
      events.value = events.value.filter((event) => event.id > next.streamAfter);
      error.value = undefined;
    });
  }

  let running = Promise.resolve();
  let waiting: Promise<void> | undefined;
  /** Resolves once a read that began after this call has ended. Calls that pile up share one. */
  function sync(): Promise<void> {
    waiting ??= running.then(() => {
      waiting = undefined;
      running = readNewer().catch((cause: Error) => void (error.value = cause));
      return running;
    });
    return waiting;
  }

  let refreshing: ReturnType<typeof setTimeout> | undefined;
  const refreshRest = () =>
    (refreshing ??= setTimeout(() => {
      refreshing = undefined;
      refresh(
        "/v1/approvals",
        "/v1/batches",
        "/v1/sessions",
        "/v1/sessions/{id}",
        "/v1/turns",
        "/v1/workspaces/{id}/files",
      );
    }, 100));

  /** Events are taken in once a frame, however fast they come. */
  async function stream(after: number, stop: AbortSignal) {
    const arrived: StreamEvent[] = [];
    const show = () =>
      void (events.value = [
        ...events.value,
        ...arrived.splice(0).filter((event) => event.id > (events.value.at(-1)?.id ?? 0)),
      ]);
    for await (const event of api.events(id, { after, signal: stop })) {
      if (arrived.push(event) === 1) requestAnimationFrame(show);
      if (streamed.has(event.type) || event.id <= transcript.value!.lastEvent) continue;
      void sync();
      refreshRest();
    }
  }

  async function follow(stop: AbortSignal): Promise<void> {
    await sync();
    if (!transcript.value || stop.aborted) return;
    await stream(transcript.value.streamAfter, stop).catch((cause: Error) => {
      if (stop.aborted) return undefined;
      if (cause instanceof PerdureError && cause.status === 410) return follow(stop);
      return void (error.value = cause);
    });
  }

  return {
    id,
    transcript,
    events,
    error,
    draft: computed(() => draftOf(events.value, transcript.value?.draftAfter ?? 0)),
    active: computed(() => transcript.value?.turns.find(({ status }) => status === "running" || status === "waiting")),
    sync,
    follow,
    readOlder: async () => {
      const older = await read({ cursor: transcript.value!.nextCursor! });
      transcript.value = withOlder(transcript.value!, older);
    },
  };
}

export type Conversation = ReturnType<typeof createConversation>;
export const ConversationContext = createContext<Conversation | undefined>(undefined);
export const useConversation = (): Conversation => useContext(ConversationContext)!;
