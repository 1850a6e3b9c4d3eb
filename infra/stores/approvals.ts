import type { Approval, ApprovalAnswer } from "../../schema/approval.ts";
import type { Page } from "../../schema/common.ts";
import { found, Refusal } from "../../schema/refusal.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { changeSession, type Db } from "../postgres/db.ts";
import { matching, one, paged, type Scope, type Filter, visible } from "./scope.ts";
import { changeTurn, type TurnState } from "./turn-state.ts";

const approvals = (sql: Sql, scope: Scope) => sql`
  select ordinal, id, session_id, turn_id, user_id, call_id, name, input, cause, status, decided_by, created_at, expires_at
  from approvals a where ${visible(sql, scope, "a.session_id")}`;

export const getApproval = async (sql: Sql, scope: Scope, id: string): Promise<Approval> =>
  found(await one<Approval>(sql`${approvals(sql, scope)} and id = ${id}`), "approval", id);

export const listApprovals = (sql: Sql, scope: Scope, query: Filter): Promise<Page<Approval>> =>
  paged(sql, sql`${approvals(sql, scope)} ${matching(sql, query)}`, query);

export const requestApproval = (sql: Sql, callId: string, cause: Approval["cause"], until: Date): Query =>
  sql`select request_approval(${callId}, ${cause}, ${until})`;

export async function answerApproval(db: Db, userId: string, id: string, answer: ApprovalAnswer): Promise<Approval> {
  const { sql } = db;
  const { sessionId, turnId } = await getApproval(sql, { userId }, id);
  const [[resolved]] = await changeSession(db, { sessionId }, [
    sql<{ answered: boolean }[]>`
      select resolve_approval(id, ${answer.decision === "allow" ? "allowed" : "denied"}, ${userId}) as answered,
        expect_signal(turn_id)
      from approvals where id = ${id} and expires_at > now()`,
  ]);
  const approval = await getApproval(sql, { userId }, id);
  if (!resolved?.answered) {
    const status = approval.status === "pending" ? "expired" : approval.status;
    throw new Refusal(409, "already_resolved", `This approval is already ${status}.`);
  }
  db.afterCommit(() => void db.dispatcher.signal(turnId, "approval", { approvalId: id }));
  return approval;
}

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
