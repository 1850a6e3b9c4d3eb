import type { AutomationFields, AutomationRun, RunSettings } from "../../schema/automation.ts";
import type { Page } from "../../schema/common.ts";
import { found } from "../../schema/refusal.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { type Filter, matching, one, paged } from "./scope.ts";

export interface AutomationRow extends Required<AutomationFields> {
  id: string;
  userId: string;
  madeIn: string | null;
  scheduledAt: Date;
  nextDueAt: Date | null;
  session: "fresh" | "continuing";
  sessionId: string | null;
  settings: RunSettings;
  secret: string | null;
  deleted: boolean;
  version: number;
  syncedVersion: number;
  createdAt: Date;
  updatedAt: Date;
}

export const ownedAutomations = (sql: Sql, userId: string): Query<AutomationRow> =>
  sql`select * from automations where user_id = ${userId} and not deleted`;

export const getAutomation = async (sql: Sql, userId: string, id: string): Promise<AutomationRow> =>
  found(await one<AutomationRow>(sql`${ownedAutomations(sql, userId)} and id = ${id}`), "automation", id);

/** Whatever changes an automation or adds to its runs holds this lock, and takes it before any session's. */
export const lockAutomation = (sql: Sql, id: string): Promise<AutomationRow | undefined> =>
  one(sql`select * from automations where id = ${id} and not deleted for no key update`);

export const lockOwnAutomation = async (sql: Sql, userId: string, id: string): Promise<AutomationRow> =>
  found(
    await one<AutomationRow>(sql`${ownedAutomations(sql, userId)} and id = ${id} for no key update`),
    "automation",
    id,
  );

/** Assignments that make the reconciler bring Temporal's schedule into line. */
export const needsSync = (sql: Sql): Query => sql`version = version + 1, check_at = now()`;

/** When the reconciler takes it that the schedule has let a due time pass. */
export const overdueAt = (sql: Sql, dueAt: Query): Query => sql`${dueAt} + interval '5 seconds'`;

export interface UnfinishedRun {
  id: string;
  trigger: AutomationRun["trigger"];
  dueAt: Date;
  payload: string | null;
  turnId: string | null;
}

/** A run goes on until all that it has handed on has ended. */
export const unfinishedRuns = (sql: Sql, automationId: string): Query<UnfinishedRun> => sql`
  select id, trigger, due_at, payload, turn_id from automation_runs
  where automation_id = ${automationId} and (ended_at is null or lingers) order by ordinal`;

const runs = (sql: Sql, automationId: string, condition: Query = sql`true`) => sql`
  select * from (
    select r.ordinal, r.id, trigger, due_at, case when r.ended_at is null then coalesce(t.status, r.status) else r.status end
      as status, reason, silent, turn_id, t.session_id, r.ended_at
    from automation_runs r left join turns t on t.id = r.turn_id where automation_id = ${automationId} and ${condition}
  ) runs where true`;

export function listRuns(sql: Sql, automationId: string, query: Filter): Promise<Page<AutomationRun>> {
  // An open run shows its turn's status, which no index of runs holds.
  const parts = query.status
    ? [sql`r.ended_at is null`, sql`r.ended_at is not null and r.status = ${query.status}`]
    : [sql`true`];
  const rows = parts.map((part) => sql`${runs(sql, automationId, part)} ${matching(sql, query)}`);
  return paged(sql, rows, query, "newest first");
}

export const getRun = async (sql: Sql, automationId: string, id: string): Promise<AutomationRun> =>
  (await one<AutomationRun>(sql`${runs(sql, automationId)} and id = ${id}`))!;

/** Has a row if the turn is a run's, or came of work that a run handed on. */
export const runOfTurn = (sql: Sql, turnId: string): Query => sql`
  select automation_id from automation_runs
  where turn_id = (select coalesce(root_id, id) from turns where id = ${turnId})`;

/** Has a row if the turn is a run's own. */
export const runWithTurn = (sql: Sql, turnId: string): Query =>
  sql`select from automation_runs where turn_id = ${turnId}`;
