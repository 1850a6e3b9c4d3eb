import { setTimeout as sleep } from "node:timers/promises";
import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { mayRead } from "./access.ts";
import type { Chunk } from "./adapter.ts";
import type { Channel } from "./create-adapter.ts";
import { pause } from "./receipts.ts";
import type { Chat, Thread } from "./threads.ts";
import { editChunk, envelopeFor, isBecause, sendChunk } from "./transmit.ts";

interface Running {
  /** Names the step, as its delivery will. */
  draft: string | null;
  text: string | null;
}

/** An answer that is quicker than this is sent whole. */
const firstAfterMs = 700;

/** Gives a row while the chat's session has a running turn. */
export const runningStep = (sql: Sql, key: string, withText: boolean): Query<Running> => sql`
  select t.id || '/' || s.step as draft,
    case when ${withText}::boolean and s.text is null and c.id not in (select notified_threads(t.id))
      then left(shown_text(t.session_id, s.after_event), 30000) end as text
  from channel_threads c join turns t on t.session_id = c.session_id and t.active and t.status = 'running'
  left join lateral (select * from steps where turn_id = t.id order by step desc limit 1) s on true
  where c.key = ${key}`;

const streams = ({ adapter, settings }: Channel) => Boolean(adapter.editing) && settings.stream;

/** Shows a step's text as it grows, in the message that its delivery then completes. */
export class Drafts {
  #lookAt = Date.now() + firstAfterMs;
  #editAt = 0;
  #shown = "";
  #givenUp: string | undefined;

  isDue = (channel: Channel): boolean => streams(channel) && Date.now() >= this.#lookAt;

  pauseMs = (channel: Channel): number => (streams(channel) ? Math.max(this.#lookAt - Date.now(), 10) : 3000);

  #touched({ adapter }: Channel, { place }: Thread): void {
    this.#editAt = Date.now() + (adapter.editing?.everyMs(place) ?? 0);
    this.#lookAt = Math.max(this.#lookAt, this.#editAt);
  }

  /** For when something else has used the chat. */
  postpone(): void {
    this.#lookAt = Math.max(this.#lookAt, Date.now() + firstAfterMs);
  }

  async show(chat: Chat, thread: Thread, { draft, text }: Running): Promise<void> {
    const { db, channel } = chat;
    const { adapter } = channel;
    if (!this.isDue(channel)) return;
    this.postpone();
    if (!draft || !text || thread.pausedMs > 0 || draft === this.#givenUp) return;
    const [chunk] = adapter.render(text);
    if (!chunk || draft + chunk.formatted === this.#shown || !(await mayRead(chat, thread, thread.userId))) return;
    const store = (id: string | null) =>
      db.sql.batch([
        chat.fence(db.sql),
        db.sql`update channel_threads set draft = ${draft}, draft_id = ${id} where id = ${thread.id}`,
      ]);
    const id = thread.draft === draft ? thread.draftId : null;
    if (!id) await store(null);
    const sending = id
      ? editChunk(adapter, thread, id, chunk).then(() => undefined)
      : Promise.try(() => sendChunk(adapter, envelopeFor(adapter, thread, draft), chunk));
    await sending.then(
      async (sent) => {
        this.#shown = draft + chunk.formatted;
        if (sent) await store(sent);
      },
      // The delivery will meet the same fault, and show it.
      async (error: unknown) => {
        if (isBecause(error, "rate_limited")) await pause(db.sql, thread, error.retryAfterMs);
        else this.#givenUp = draft;
      },
    );
    this.#touched(channel, thread);
  }

  /** Turns the thread's draft into the first chunk. Gives its id, or nothing if it is gone. */
  async complete({ channel }: Chat, thread: Thread, chunk: Chunk): Promise<string | undefined> {
    const { adapter } = channel;
    const { draft, draftId } = thread;
    if (draftId && draft + chunk.formatted === this.#shown) return draftId;
    // Its worker died while sending it. A platform that deduplicates gives that message, with the text it had then.
    const id = draftId ?? (await sendChunk(adapter, envelopeFor(adapter, thread, draft!), chunk));
    if (!draftId) this.#touched(channel, thread);
    await sleep(Math.max(this.#editAt - Date.now(), 0));
    const edited = await editChunk(adapter, thread, id, chunk).finally(() => this.#touched(channel, thread));
    return edited ? id : undefined;
  }
}
