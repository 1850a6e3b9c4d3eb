import type { Page } from "../../schema/common.ts";
import { found } from "../../schema/refusal.ts";
import { hasEnded, type Turn, turnStatus } from "../../schema/turn.ts";
import type { Sql } from "../postgres/connect.ts";
import type { Db } from "../postgres/db.ts";
import { turnsTopic } from "../postgres/wakeups.ts";
import { pagedInSight } from "./in-sight.ts";
import { matching, one, type Scope, type Filter, visible } from "./scope.ts";
import { turnOutput } from "./turn-output.ts";

export type TurnRow = Omit<Turn, "workflowId" | "temporalUrl">;

const turns = (sql: Sql, scope: Scope) => sql`
  select ordinal, id, session_id, user_id, agent, status, waiting_for, until, error, usage, resumes,
    case when status = 'waiting' then wait_message end as wait_message,
    (select coalesce(string_agg(text, '' order by step), '') from steps where turn_id = t.id) as text,
    ${turnOutput(sql)} as output, created_at, started_at, ended_at
  from turns t where ${visible(sql, scope, "t.session_id")}`;

export const getTurn = async (sql: Sql, scope: Scope, id: string): Promise<TurnRow> =>
  found(await one<TurnRow>(sql`${turns(sql, scope)} and id = ${id}`), "turn", id);

export const listTurns = (sql: Sql, scope: Scope, query: Filter): Promise<Page<TurnRow>> =>
  pagedInSight(sql, scope, sql`${turns(sql, scope)} ${matching(sql, query)}`, query, { statuses: turnStatus.options });

/** The turn as soon as it has ended, or as it stands when the signal aborts. */
export async function awaitTurn({ sql, wakeups }: Db, scope: Scope, id: string, signal: AbortSignal): Promise<TurnRow> {
  let turn = await getTurn(sql, scope, id);
  if (hasEnded(turn.status)) return turn;
  using watch = wakeups.watch(turnsTopic(turn.sessionId), signal);
  for (;;) {
    turn = await getTurn(sql, scope, id);
    if (hasEnded(turn.status) || signal.aborted) return turn;
    await watch.changed();
  }
}
