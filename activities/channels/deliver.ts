import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { isFenced, patiently } from "../../infra/postgres/errors.ts";
import { mayRead } from "./access.ts";
import { ChannelError } from "./adapter.ts";
import type { Drafts } from "./drafts.ts";
import { type Delivery, piecesOf } from "./pieces.ts";
import { end, holdAll, postponeAll, setback } from "./receipts.ts";
import type { Chat, Thread } from "./threads.ts";

export const nextDelivery = (sql: Sql, key: string): Query<Delivery> => sql`
  select id, user_id, session_id, data, status, round, attempts, receipts,
    greatest(extract(epoch from next_attempt_at - now())::float8 * 1000, 0) as due_in_ms
  from outbox where destination_id = (select id from channel_threads where key = ${key})
    and status in ('pending', 'held') order by ordinal limit 1`;

/** Sends the chunks that have no receipt. Says whether it tried, which it does not while the chat must wait. */
export async function deliver(chat: Chat, thread: Thread, delivery: Delivery, drafts: Drafts): Promise<boolean> {
  const { sql } = chat.db;
  const { id, receipts } = delivery;
  const commit = (queries: () => Query[]) => patiently(() => sql.batch([chat.fence(sql), ...queries()]), chat.signal);
  const waitMs = Math.max(delivery.dueInMs, thread.pausedMs);
  drafts.postpone();
  if (delivery.status === "held" || waitMs > 0) {
    await (delivery.status === "held" ? holdAll(sql, thread) : postponeAll(sql, thread, waitMs));
    return false;
  }
  try {
    if (delivery.sessionId && !(await mayRead(chat, thread, delivery.userId))) {
      throw new ChannelError("rejected", "The person in this chat is no longer allowed, or is now another user.");
    }
    const pieces = await piecesOf(chat, thread, delivery, drafts);
    if (pieces.length <= receipts.length) await commit(() => end(sql, thread, id, null));
    for (const [index, piece] of pieces.entries()) {
      if (index < receipts.length) continue;
      if (chat.signal.aborted) break;
      const receipt = await piece(`${id}/${delivery.round}/${index}`);
      thread.replies++;
      await commit(() => [
        sql`update outbox set receipts = receipts[:${index}::int] || ${receipt}::text where id = ${id}`,
        sql`update channel_threads set replies = ${thread.replies}, draft = nullif(draft, ${delivery.data.draft ?? null})
          where id = ${thread.id}`,
        ...(index < pieces.length - 1
          ? []
          : [
              sql`update channel_cards set message_id = ${receipt}
                where thread_id = ${thread.id} and approval_id = ${delivery.data.card ?? null}`,
              ...end(sql, thread, id, null),
            ]),
      ]);
    }
  } catch (error) {
    if (isFenced(error)) throw error;
    await commit(() => setback(chat, thread, delivery, error));
  }
  return true;
}
