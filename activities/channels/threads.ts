import { randomUUID } from "node:crypto";
import type { Backend } from "../../infra/backend.ts";
import { json, type Query, type Sql } from "../../infra/postgres/connect.ts";
import { ensureUser } from "../../infra/stores/keys.ts";
import type { ChannelEvent, Place } from "./adapter.ts";
import type { Channel } from "./create-adapter.ts";

export interface Thread {
  id: string;
  userId: string;
  place: Place;
  senderId: string | null;
  admitted: boolean;
  sessionId: string | null;
  bound: boolean;
  model: string | null;
  replyRef: string | null;
  heardAgoMs: number;
  replies: number;
  pausedMs: number;
  draft: string | null;
  draftId: string | null;
}

/** What the handling of an event or a delivery works with. */
export interface Chat extends Backend {
  channel: Channel;
  key: string;
  /** Rolls its transaction back if another worker has taken the chat. */
  fence(sql: Sql): Query;
  /** Aborts when the worker is stopping. */
  signal: AbortSignal;
}

/** An allowed person's event. Its `db` is the transaction that marks the event as handled. */
export interface Visit extends Chat {
  thread: Thread;
  userId: string;
}

export const readThread = (sql: Sql, key: string): Query<Thread> => sql`
  select id, user_id, place, sender_id, admitted, session_id, bound, model, reply_ref, replies, draft, draft_id,
    extract(epoch from now() - heard_at)::float8 * 1000 as heard_ago_ms,
    greatest(extract(epoch from paused_until - now())::float8 * 1000, 0) as paused_ms
  from channel_threads join destinations using (id) where key = ${key}`;

/** Sends Markdown that belongs to no session. */
export const tell = (sql: Sql, threadId: string, text: string): Query =>
  sql`select post_to_thread(${threadId}, ${json(sql, { text })})`;

/** A stranger has no user, so the admin's own keeps the thread that their pairing code goes to. */
export function createThread(sql: Sql, { key, channel }: Chat, { place, sender }: ChannelEvent, owner = "default") {
  const id = randomUUID();
  const person = place.isGroup ? undefined : sender;
  return [
    ensureUser(sql, owner),
    sql`insert into destinations (id, user_id, kind, address, events) values (${id}, ${owner}, 'channel', ${key}, '{}')`,
    sql`insert into channel_threads (id, key, channel, place, sender_id, name)
      values (${id}, ${key}, ${channel.name}, ${json(sql, place)}, ${person?.id ?? null}, ${person?.name ?? null})`,
  ];
}

/** Gives a thread to a user, with nothing of the one before. Of a chat's topics, only the main one is notified. */
export const admitThread = (sql: Sql, key: string, userId: string): Query[] => [
  ensureUser(sql, userId),
  sql`update destinations d set user_id = ${userId},
      events = case when t.place ->> 'topicId' is null then '{notification.created}'::text[] else '{}' end
    from channel_threads t where t.id = d.id and key = ${key}`,
  sql`update channel_threads set admitted = true, session_id = null, bound = false, model = null where key = ${key}`,
];

/** A message opens the reply window, and is a reason to try again whatever waits. */
export const heardFrom = (sql: Sql, key: string, replyRef: string | undefined, at: Date): Query[] => [
  sql`update channel_threads set reply_ref = ${replyRef ?? null}, heard_at = ${at},
    replies = 0 where key = ${key}`,
  sql`update outbox set status = 'pending', next_attempt_at = now()
    where destination_id = (select id from channel_threads where key = ${key}) and status in ('pending', 'held')`,
];

export const setNotifications = (sql: Sql, id: string, on: boolean): Query =>
  sql`update destinations set events = ${on ? ["notification.created"] : []}::text[] where id = ${id}`;
