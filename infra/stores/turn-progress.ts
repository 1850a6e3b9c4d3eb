import type { Page, PageQuery } from "../../schema/common.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import type { Sql } from "../postgres/connect.ts";
import { pagedInSight } from "./in-sight.ts";
import { type Scope, visible } from "./scope.ts";

/** The text that a turn has shown so far, and the event at which that ends. It reads back only to the turn's start. */
export async function shownSoFar(sql: Sql, { sessionId, turnId }: TurnRef) {
  const [row] = await sql<{ text: string; afterEvent: number }[]>`
    select last_event as after_event, (
      select coalesce(string_agg(data ->> 'text', '' order by sequence), '') from events
      where session_id = s.id and turn_id = ${turnId} and type = 'text.delta' and sequence > coalesce((
        select sequence from events where session_id = s.id and turn_id = ${turnId} and type = 'turn.queued'
        order by sequence desc limit 1), 0)
    ) as text
    from sessions s where id = ${sessionId}`;
  return row;
}

interface AgentTurns extends PageQuery {
  agent: string;
  sessionId?: string;
  /** Turn statuses, with "asking" in place of a wait for an approval or an answer. */
  statuses?: string[];
  changedAfter?: Date;
}

const maxCounted = 1000;

/** The ids of an agent's turns, newest first, without those of tasks. The total stops at `maxCounted`. */
export async function listAgentTurns(
  sql: Sql,
  scope: Scope,
  query: AgentTurns,
): Promise<Page<{ id: string }> & { total: number }> {
  const { agent, sessionId, statuses, changedAfter } = query;
  const status = sql`case when status = 'waiting' and waiting_for in ('approval', 'answer') then 'asking' else status end`;
  const stored = statuses?.map((each) => (each === "asking" ? "waiting" : each));
  const rows = sql`
    select ordinal, id, user_id, session_id from turns t
    where ${visible(sql, scope, "t.session_id")} and t.agent = ${agent}
      and (select parent_id is null from sessions where id = t.session_id)
      ${sessionId ? sql`and t.session_id = ${sessionId}` : sql``}
      ${stored ? sql`and status = any (${stored}) and ${status} = any (${statuses!})` : sql``}
      ${changedAfter ? sql`and coalesce(ended_at, started_at, t.created_at) >= ${changedAfter}` : sql``}`;
  const list = (page: PageQuery) =>
    pagedInSight<{ id: string }>(sql, scope, rows, { ...page, sessionId }, { order: "newest first" });
  const [page, counted] = await Promise.all([list(query), list({ limit: maxCounted })]);
  return { ...page, total: counted.items.length };
}
