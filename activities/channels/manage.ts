// What an admin sees and changes.
import type { Backend } from "../../infra/backend.ts";
import type { Sql } from "../../infra/postgres/connect.ts";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { ensureUser } from "../../infra/stores/keys.ts";
import { replay } from "../../infra/stores/outbox.ts";
import { one, paged } from "../../infra/stores/scope.ts";
import type { ChannelSender, ChannelStatus, ChannelThread, ThreadChange } from "../../schema/channel.ts";
import type { PageQuery } from "../../schema/common.ts";
import { found, Refusal } from "../../schema/refusal.ts";
import { ownUser } from "./access.ts";
import { admitThread, setNotifications, tell } from "./threads.ts";

const counts = (sql: Sql) => sql`count(*) filter (where status = 'pending') as pending,
  count(*) filter (where status = 'held') as held, count(*) filter (where status = 'failed') as failed`;

export function listChannels({ db: { sql }, config }: Backend): Promise<ChannelStatus[]> {
  const { channels } = config.current;
  const platforms = Object.values(channels).map(({ platform }) => platform);
  return sql`
    select name, platform, account, s.error, undelivered.*,
      case when not exists (select from channel_leases where key = name and until >= now()) then 'no_worker'
        when connected then 'connected' when s.error is null then 'connecting' else 'failed' end as status,
      (select count(*) from channel_inbox where channel = name and event is not null) as unhandled
    from unnest(${Object.keys(channels)}::text[], ${platforms}::text[]) c (name, platform)
    left join channel_states s using (name), lateral (
      select ${counts(sql)} from outbox o join channel_threads t on t.id = o.destination_id
      where status <> 'delivered' and t.channel = c.name) undelivered
    order by name`;
}

const senderColumns = (sql: Sql) => sql`id, channel, sender_id, name, code, expires_at, user_id`;

export const listSenders = (sql: Sql, query: PageQuery) =>
  paged<ChannelSender>(
    sql,
    sql`select ordinal, ${senderColumns(sql)} from channel_senders where code is null or expires_at > now()`,
    query,
    "newest first",
  );

export const approveSender = (outer: Db, code: string, as?: string): Promise<ChannelSender> =>
  transaction(outer, async ({ sql }) => {
    const [asking] = await sql<(ChannelSender & { threadId: string | null; privateKey: string | null })[]>`
      select *, (select key from channel_threads where id = thread_id and sender_id is not null) as private_key
      from channel_senders where code = ${code.trim().toUpperCase()} and expires_at > now() for update`;
    if (!asking)
      throw new Refusal(404, "not_found", `code: Nobody has the pairing code "${code}". It may have expired.`);
    const userId = as ?? ownUser(asking.channel, asking.senderId);
    const [, [paired]] = await sql.batch([
      ensureUser(sql, userId),
      sql<ChannelSender[]>`update channel_senders set user_id = ${userId}, code = null, expires_at = null
        where id = ${asking.id} returning ${senderColumns(sql)}`,
      ...(asking.privateKey ? admitThread(sql, asking.privateKey, userId) : []),
      ...(asking.threadId ? [tell(sql, asking.threadId, "You are paired. Send your message again, or `/help`.")] : []),
    ]);
    return paired!;
  });

/** Their private chats are sent nothing more. Their sessions stay. */
export async function removeSender(sql: Sql, id: string): Promise<void> {
  const [, [removed]] = await sql.batch([
    sql`delete from destinations where id in (
      select t.id from channel_threads t join channel_senders s using (channel, sender_id) where s.id = ${id})`,
    sql`delete from channel_senders where id = ${id} returning id`,
  ]);
  found(removed, "sender", id);
}

const threads = (sql: Sql) => sql`
  select t.ordinal, id, channel, place ->> 'chatId' as chat_id, place ->> 'topicId' as topic_id, sender_id is null as is_group,
    name, user_id, session_id, bound and session_id is not null as bound, events <> '{}' as notifications, heard_at, error,
    undelivered.*
  from channel_threads t join destinations using (id),
    lateral (select ${counts(sql)} from outbox where destination_id = t.id and status <> 'delivered') undelivered
  where admitted`;

export const listThreads = (sql: Sql, query: PageQuery) =>
  paged<ChannelThread>(sql, threads(sql), query, "newest first");

const getThread = async (sql: Sql, id: string) =>
  found(await one<ChannelThread>(sql`${threads(sql)} and id = ${id}`), "thread", id);

async function checkBinding(sql: Sql, thread: ChannelThread, sessionId: string): Promise<void> {
  const [row] = await sql<{ userId: string; isRoom: boolean }[]>`
    select user_id, specialists is not null as is_room from sessions where id = ${sessionId} and parent_id is null`;
  const { userId, isRoom } = found(row, "session", sessionId);
  if (thread.isGroup ? isRoom : userId === thread.userId) return;
  const why = thread.isGroup
    ? "A group can be bound only to a room, which sees nobody's private data."
    : `This chat is the user "${thread.userId}", and the session belongs to "${userId}".`;
  throw new Refusal(409, "cannot_bind", `sessionId: ${why}`);
}

export async function changeThread(sql: Sql, id: string, { sessionId, notifications }: ThreadChange) {
  const thread = await getThread(sql, id);
  if (sessionId) await checkBinding(sql, thread, sessionId);
  // Its deliveries belong to the group's user, and a room drops those of anyone who is not in it.
  if (sessionId && thread.isGroup) {
    await sql`insert into session_members values (${sessionId}, ${thread.userId}) on conflict do nothing`;
  }
  if (sessionId !== undefined) {
    await sql`update channel_threads set session_id = ${sessionId}, bound = ${sessionId !== null}, model = null
      where id = ${id}`;
  }
  if (notifications !== undefined) await setNotifications(sql, id, notifications);
  return getThread(sql, id);
}

export async function replayThread(sql: Sql, id: string): Promise<{ replayed: number }> {
  const { userId } = await getThread(sql, id);
  return { replayed: await replay(sql, userId, sql`destination_id = ${id} and status = 'failed'`) };
}
