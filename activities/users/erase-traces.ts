import type { Sql } from "../../infra/postgres/connect.ts";

/** Empties what a user wrote in other people's sessions. The messages stay, because the later ones hang on them. */
export async function eraseTraces(sql: Sql, userId: string): Promise<void> {
  // Authors have no index, which every message would pay for, but only a room holds the words of others than its owner.
  const spokeIn = await sql<{ id: string }[]>`select id from sessions room where specialists is not null
    and exists (select from messages where session_id = room.id and author = ${userId} offset 0)`;
  const sessions = sql`any (${spokeIn.map(({ id }) => id)}::uuid[])`;
  const theirs = sql`session_id = ${sessions} and author = ${userId}`;
  await sql.batch([
    // This waits for an indexer that is writing them now.
    sql`delete from history_queue where message_id in (select id from messages where ${theirs})`,
    sql`update sessions set auto_title = null, revision = revision + 1 where id = ${sessions}`,
    sql`update upkeep set summary = null, titled = false where id = ${sessions}`,
    sql`update messages set summary = null, notes = null where (summary is not null or notes is not null)
      and session_id = ${sessions}`,
    sql`delete from context_items where message_id = any (array(select id from messages where ${theirs}))
      or id = ${sessions}`,
    sql`delete from blobs where id in (
      select (part ->> 'blobId')::uuid from messages, json_array_elements(parts) part where ${theirs})`,
    sql`update messages set author = null, client_tools = null, notes = null,
      parts = text_parts('[A deleted user wrote this.]') where ${theirs}`,
    sql`delete from sessions where id in (select session_id from tasks where user_id = ${userId})`,
    sql`update approvals set decided_by = null, reason = null where decided_by = ${userId}`,
    sql`update audit_log set decided_by = null, reason = null where decided_by = ${userId}`,
  ]);
}
