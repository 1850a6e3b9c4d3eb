import { found } from "../../schema/refusal.ts";
import type { Transcript, TranscriptQuery } from "../../schema/transcript.ts";
import type { Sql } from "../postgres/connect.ts";
import { messageColumns, type MessageRow, withText } from "./messages.ts";
import { requireSession, type Scope } from "./scope.ts";

type Cursors = Pick<Transcript, "lastEvent" | "draftAfter" | "streamAfter"> & { startId: string | null };

/** The end of a conversation and its place in the event log, from one snapshot. Its cost is that of `limit` messages. */
export async function readTranscript(sql: Sql, scope: Scope, id: string, query: TranscriptQuery): Promise<Transcript> {
  const { limit, cursor = null, since = null } = query;
  const start = sql`coalesce(${cursor}::uuid, (select head_id from sessions where id = ${id}))`;
  const line = sql`
    with recursive line as (
      select id, parent_id, turn_id, 1 as place from messages where id = ${start} and session_id = ${id}
      union all select m.id, m.parent_id, m.turn_id, place + 1 from line join messages m on m.id = line.parent_id
      where place < ${limit} and line.id is distinct from ${since}::uuid
    )`;
  const [, , [cursors], items, pending, turns] = await sql.batch([
    sql`set transaction isolation level repeatable read`,
    requireSession(sql, scope, id),
    sql<Cursors[]>`
      select ${start} as start_id, last_event, coalesce(step.after_event, last_event) as stream_after,
        coalesce(case when step.text is null then step.after_event end, last_event) as draft_after
      from sessions s left join lateral (
        select after_event, text from steps
        where turn_id = (select id from turns where session_id = s.id and active) order by step desc limit 1
      ) step on true where s.id = ${id}`,
    sql<MessageRow[]>`${line} select ${messageColumns(sql)} from messages
      where id = any (array(select id from line)) and id is distinct from ${since}::uuid order by depth`,
    sql<
      MessageRow[]
    >`select ${messageColumns(sql)} from messages where session_id = ${id} and pending order by ordinal`,
    sql<Transcript["turns"]>`${line}
      select id, status, waiting_for, until, case when status = 'waiting' then wait_message end as wait_message, error
      from turns where session_id = ${id} and id = any (array(
        select turn_id from line
        union all select id from turns where session_id = ${id} and active
        union all select id from turns where session_id = ${id} and status = 'queued'))
      order by ordinal`,
  ]);
  if (cursor && cursor !== since) found(items[0], "message", cursor);
  const { startId, ...rest } = cursors!;
  const nextCursor = items[0] ? items[0].parentId : startId;
  return { items: items.map(withText), nextCursor, pending: pending.map(withText), turns: [...turns], ...rest };
}
