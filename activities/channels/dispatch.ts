import { setTimeout as sleep } from "node:timers/promises";
import type { Backend } from "../../infra/backend.ts";
import { log } from "../../infra/log.ts";
import { isFenced, isUnavailable } from "../../infra/postgres/errors.ts";
import { repeat } from "../../infra/repeat.ts";
import { Bell, listenFor } from "./bell.ts";
import { channelsTopic } from "./inbox.ts";
import type { Leases } from "./leases.ts";
import { workOnChat } from "./work-on-chat.ts";

const maxChats = 1000;

/** Finds the chats that have an event to handle or a message to send, and works on those that nobody else does. */
export function workOnChats(backend: Backend, leases: Leases): () => Promise<void> {
  const { sql, wakeups } = backend.db;
  const working = new Map<string, { bell: Bell; done: Promise<unknown> }>();
  const stopping = new AbortController();
  const look = new Bell();
  const listening = listenFor(wakeups, channelsTopic, look);

  async function work(key: string, bell: Bell): Promise<void> {
    await workOnChat(backend, { key, leases, bell, signal: stopping.signal }).catch(async (error: unknown) => {
      if (stopping.signal.aborted) return;
      if (!isFenced(error) && !isUnavailable(error)) log.error({ err: error, chat: key }, "work on a chat failed");
      await sleep(2000, undefined, { signal: stopping.signal }).catch(() => {});
    });
    await leases.release(sql, key).catch(() => {});
    working.delete(key);
    look.ring();
  }

  const stopLooking = repeat("Looking for work in the channels", 20, async () => {
    await look.wait(500);
    const names = Object.keys(backend.config.current.channels);
    if (names.length === 0 || stopping.signal.aborted) return;
    const free = sql`select key from due where holder is null limit ${Math.max(maxChats - working.size, 0)}`;
    const keys = await sql<{ key: string }[]>`
      with due as (
        select key, (select holder from channel_leases l where l.key = work.key and until >= now()) from (
          select key from channel_inbox where event is not null and channel = any (${names}::text[])
          union select key from outbox o join channel_threads t on t.id = o.destination_id
          where status = 'pending' and check_at is null and next_attempt_at <= now() and channel = any (${names}::text[])
        ) work
      ), claimed as (${leases.claim(sql, free)})
      select key from claimed union all select key from due where holder = ${leases.holder}`;
    for (const { key } of keys) {
      const bell = working.get(key)?.bell ?? new Bell();
      if (working.has(key)) bell.ring();
      else working.set(key, { bell, done: work(key, bell) });
    }
  });
  const stopRenewing = repeat("Renewing the hold on chats", 1000, async () => {
    if (working.size > 0) await leases.renew(sql, [...working.keys()]);
  });

  return async () => {
    stopping.abort();
    listening[Symbol.dispose]();
    look.ring();
    await stopLooking();
    // A send that is under way gets its receipt.
    await Promise.all(Array.from(working.values(), ({ bell, done }) => (bell.ring(), done)));
    await stopRenewing();
  };
}
