// Whatever a tool call waits for from outside: a decision on it or on a plan, an answer, or a client's result.
import { type Approval, type ApprovalKind, type ApprovalRequest, approvalStatus } from "../../schema/approval.ts";
import type { AuditEntry } from "../../schema/audit.ts";
import type { Page } from "../../schema/common.ts";
import { found } from "../../schema/refusal.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import { json, type Query, type Sql } from "../postgres/connect.ts";
import type { Db } from "../postgres/db.ts";
import { pagedInSight } from "./in-sight.ts";
import { matching, one, paged, type Scope, type Filter, visible } from "./scope.ts";
import { changeTurn, type TurnState } from "./turn-state.ts";

const approvals = (sql: Sql, scope: Scope) => sql`
  select ordinal, id, session_id, turn_id, user_id, call_id, name, input, kind, approver, cause, detail, remembers,
    status, decided_by, edited_input, reason, created_at, expires_at
  from approvals a where ${visible(sql, scope, "a.session_id")}`;

export const getApproval = async (sql: Sql, scope: Scope, id: string): Promise<Approval> =>
  found(await one<Approval>(sql`${approvals(sql, scope)} and id = ${id}`), "approval", id);

export function listApprovals(
  sql: Sql,
  scope: Scope,
  query: Filter & { kind?: ApprovalKind; approver?: Approval["approver"] },
): Promise<Page<Approval>> {
  const ofKind = query.kind ? sql`and kind = ${query.kind}` : sql``;
  const ofApprover = query.approver ? sql`and approver = ${query.approver}` : sql``;
  const { sessionId: id, ...rest } = query;
  const rows = sql`${approvals(sql, scope)} ${matching(sql, rest)} ${ofKind} ${ofApprover}`;
  if (!id) return pagedInSight(sql, scope, rows, query, { statuses: approvalStatus.options });
  const tasks = sql`array(select id from sessions where parent_id = ${id})`;
  return paged(sql, [sql`${rows} and session_id = ${id}`, sql`${rows} and session_id = any (${tasks})`], query);
}

/** The columns that the API never shows. */
export const approvalInternals = (sql: Sql, id: string) =>
  one<{ secret: string; inputSchema: object | null }>(sql`select secret, input_schema from approvals where id = ${id}`);

export interface NewApproval extends Partial<ApprovalRequest> {
  kind: ApprovalKind;
  /** Edited input must match it. */
  inputSchema?: object;
}

export const requestApproval = (sql: Sql, callId: string, request: NewApproval, timeoutMs: number): Query => sql`
  select request_approval(${callId}, ${json(sql, request)}, ${new Date(Date.now() + timeoutMs)})`;

export interface Resolution {
  status: "allowed" | "denied";
  source: AuditEntry["source"];
  by: string;
  reason?: string;
  edit?: { input: object; fingerprint: string };
  remember: boolean;
}

/** Rolls the transaction back with a 409 unless the approval was still open. */
export const resolveApproval = (sql: Sql, { id, turnId, sessionId, callId }: Approval, it: Resolution): Query[] => [
  sql`select refuse(409, 'already_resolved', format('This approval is already %s.', replace(status, 'pending', 'expired')))
    from approvals where id = ${id} and (status <> 'pending' or expires_at <= now())`,
  ...(it.edit
    ? [
        sql`update approvals set edited_input = ${json(sql, it.edit.input)} where id = ${id}`,
        sql`update tool_calls set input = ${json(sql, it.edit.input)}, fingerprint = ${it.edit.fingerprint}
          where id = ${callId}`,
      ]
    : []),
  sql`select resolve_approval(${id}, ${it.status}, ${it.source}, ${it.by}, ${it.reason ?? null})`,
  sql`update sessions s set remembered = remembered || jsonb_build_object(a.remembers, a.status)
    from approvals a where s.id = ${sessionId} and a.id = ${id} and ${it.remember}::boolean`,
  sql`select expect_signal(${turnId})`,
];

/** Withdraws the turn's open approvals if a steer has come, expires those that are due, and says how it stands. */
export function settleApprovals(db: Db, turn: TurnRef): Promise<TurnState | undefined> {
  const { sql } = db;
  const { sessionId, turnId } = turn;
  return changeTurn(db, turn, [
    sql`select resolve_approval(id, case when expires_at <= now() then 'expired' else 'withdrawn' end)
      from (select * from approvals where turn_id = ${turnId} and status = 'pending' order by ordinal) pending
      where expires_at <= now() or has_steers(${sessionId})`,
    sql`update turns set needs_signal = false where id = ${turnId} and needs_signal and cancel_requested_at is null`,
  ]);
}
