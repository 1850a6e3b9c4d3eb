import type { Page, PageQuery } from "../../schema/common.ts";
import type { TurnSummary, TurnWait } from "../../schema/turn-summary.ts";
import type { Sql } from "../postgres/connect.ts";
import { type Filter, matching, paged, visible } from "./scope.ts";
import type { TurnRow } from "./turns.ts";

/** The turns that a user has started, newest first. */
export function listTurnSummaries(sql: Sql, userId: string, query: Filter): Promise<Page<TurnSummary>> {
  const rows = sql`
    select ordinal, id, session_id, agent, status, waiting_for, error, usage, created_at, started_at, ended_at,
      (select coalesce(title, auto_title) from sessions where id = t.session_id) as title,
      (select parent_id is not null from sessions where id = t.session_id) as is_task,
      exists (select from automation_runs where turn_id = t.id) as is_automation_run,
      (select sum(cost_usd)::float8 from model_requests where turn_id = t.id) as cost_usd,
      coalesce((select left(prompt, 200) from tasks where session_id = t.session_id), (
        select left(part ->> 'text', 200) from messages m, json_array_elements(m.parts) part
        where m.session_id = t.session_id and m.ordinal = t.ordinal and role = 'user' and part ->> 'type' = 'text' limit 1
      ), '') as input
    from turns t where user_id = ${userId} and ${visible(sql, { userId }, "t.session_id")} ${matching(sql, query)}`;
  return paged(sql, rows, query, "newest first");
}

/** Read from the event log: a wait lasts until its time is up or its turn has something else to tell. */
export function listWaits(sql: Sql, { id, sessionId }: TurnRow, query: PageQuery): Promise<Page<TurnWait>> {
  const rows = sql`
    select sequence as ordinal, data ->> 'waitingFor' as waiting_for, created_at as started_at, until,
      least(case when until < now() then until end, (
        select created_at from events
        where session_id = e.session_id and sequence > e.sequence and turn_id = e.turn_id
          and type not in ('approval.requested', 'task.updated', 'task.progress')
        order by sequence limit 1
      )) as ended_at
    from events e, cast(data ->> 'until' as timestamptz) until
    where session_id = ${sessionId} and turn_id = ${id} and type = 'turn.waiting'
      and sequence > (select coalesce(min(after_event), 0) from steps where turn_id = ${id})
      and sequence < coalesce((
        select sequence from events where session_id = ${sessionId} and turn_id = ${id} and type = 'turn.ended'
          and sequence > (select coalesce(max(after_event), 0) from steps where turn_id = ${id})
        order by sequence limit 1), ${Number.MAX_SAFE_INTEGER})`;
  return paged(sql, rows, query);
}
