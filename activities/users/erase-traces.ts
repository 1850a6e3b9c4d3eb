import type { Sql } from "../../infra/postgres/connect.ts";

const placeholder = "[A deleted user wrote this.]";

/** Empties what a user wrote in other people's sessions. The messages stay, because the later ones hang on them. */
export async function eraseTraces(sql: Sql, userId: string): Promise<void> {
  // Authors have no index, which every message would pay for, but only a room holds the words of others than its owner.
  const spokeIn = await sql<{ id: string }[]>`select id from sessions room where specialists is not null
    and exists (select from messages where session_id = room.id and author = ${userId} offset 0)`;
  const rooms = sql`${spokeIn.map(({ id }) => id)}::uuid[]`;
  const taskSessions = sql`array(select id from sessions where parent_id = any (${rooms}))`;
  const sessions = sql`any (${rooms} || ${taskSessions})`;
  const theirs = sql`session_id = any (${rooms}) and author = ${userId}`;
  // One of their messages in what a specialist was shown of the chat. Its text cannot hold the closing tag.
  const quotation = `<untrusted_data author="${userId.replace(/\W/g, "\\$&")}">.*?</untrusted_data>`;
  const quoting = sql`session_id = any (${taskSessions}) and parts -> 0 ->> 'text' ~ ${quotation}`;
  const changed = sql`array(select id from messages where ${theirs} or ${quoting})`;
  await sql.batch([
    // This waits for an indexer that is writing them now.
    sql`delete from history_queue where message_id = any (${changed})`,
    sql`select from sessions where id = ${sessions} order by parent_id nulls first, id for no key update`,
    sql`update sessions set auto_title = null, revision = revision + 1 where id = ${sessions}`,
    sql`update upkeep set summary = null, titled = false where id = ${sessions}`,
    sql`delete from engine_threads where session_id = ${sessions}`,
    sql`update messages set summary = null, notes = null where (summary is not null or notes is not null)
      and session_id = ${sessions}`,
    sql`delete from context_items where message_id = any (${changed}) or id = ${sessions}`,
    sql`delete from blobs where id in (
      select (part ->> 'blobId')::uuid from messages, json_array_elements(parts) part where ${theirs})`,
    sql`update messages set author = null, client_tools = null, notes = null, parts = text_parts(${placeholder})
      where ${theirs}`,
    sql`update messages set parts = jsonb_set(parts::jsonb, '{0,text}',
      to_jsonb(regexp_replace(parts -> 0 ->> 'text', ${quotation}, ${placeholder}, 'g')))::json where ${quoting}`,
    sql`update tasks set excerpt = regexp_replace(excerpt, ${quotation}, ${placeholder}, 'g')
      where batch_id in (select id from batches where session_id = any (${rooms})) and excerpt is not null`,
    sql`delete from sessions where id in (select session_id from tasks where user_id = ${userId})`,
    sql`update approvals set decided_by = null, reason = null where decided_by = ${userId}`,
    sql`update audit_log set decided_by = null, reason = null where decided_by = ${userId}`,
  ]);
}
