// How a delivery to a chat stands, after each chunk and after each attempt.
import { log } from "../../infra/log.ts";
import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { ChannelError } from "./adapter.ts";
import { explain } from "./create-adapter.ts";
import { doubtCredentials } from "./credentials.ts";
import type { Chat, Thread } from "./threads.ts";

const inMs = (sql: Sql, ms: number) => sql`now() + ${ms}::float8 * interval '1 millisecond'`;

const waiting = (sql: Sql, { id }: Thread) => sql`destination_id = ${id} and status in ('pending', 'held')`;

export const pause = (sql: Sql, { id }: Thread, ms = 1000): Query =>
  sql`update channel_threads set paused_until = ${inMs(sql, Math.min(ms, 86_400_000))} where id = ${id}`;

/** Messages keep their order, so all wait with the first. */
export const postponeAll = (sql: Sql, thread: Thread, ms: number): Query =>
  sql`update outbox set next_attempt_at = ${inMs(sql, ms)} where ${waiting(sql, thread)}`;

export const holdAll = (sql: Sql, thread: Thread): Query => sql`
  update outbox set status = 'held', next_attempt_at = null,
    error = 'The platform takes no more replies until the next message from this chat.'
  where destination_id = ${thread.id} and status = 'pending'`;

export const end = (sql: Sql, thread: Thread, id: string, error: string | null): Query[] => [
  sql`update outbox set status = ${error === null ? "delivered" : "failed"}, error = ${error}, attempts = attempts + 1,
    next_attempt_at = null, ended_at = now() where id = ${id} and ended_at is null`,
  sql`update channel_threads set error = ${error} where id = ${thread.id} and error is distinct from ${error}`,
];

/** A 429 and a closed window use up no attempt. */
export function setback(chat: Chat, thread: Thread, delivery: { id: string; attempts: number }, thrown: unknown) {
  const { sql } = chat.db;
  const { id, attempts } = delivery;
  const error = explain(thrown);
  const { reason, retryAfterMs = 1000 } = thrown instanceof ChannelError ? thrown : ({} as Partial<ChannelError>);
  if (reason === "window_closed") return [holdAll(sql, thread)];
  if (reason === "rate_limited") {
    return [sql`update outbox set error = ${error} where id = ${id}`, pause(sql, thread, retryAfterMs)];
  }
  const retryInMs = reason ? undefined : chat.config.current.delivery.retryDelays[attempts];
  if (retryInMs === undefined) {
    log.warn({ deliveryId: id, channel: chat.channel.name, error }, "delivery failed");
    return [
      ...end(sql, thread, id, error),
      ...(reason === "unauthorized" ? [doubtCredentials(sql, chat.channel)] : []),
    ];
  }
  return [
    sql`update outbox set error = ${error}, attempts = ${attempts + 1} where id = ${id}`,
    postponeAll(sql, thread, retryInMs),
  ];
}
