import type { AuditEntry } from "../../schema/audit.ts";
import type { Page } from "../../schema/common.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { pagedInSight } from "./in-sight.ts";
import { type Filter, matching, type Scope, visible } from "./scope.ts";

export interface Grounds {
  source: AuditEntry["source"];
  reason?: string;
}

export const auditCall = (sql: Sql, callId: string, decision: "allowed" | "denied", grounds: Grounds): Query =>
  sql`select audit_call(${callId}, ${decision}, ${grounds.source}, ${grounds.reason ?? null})`;

export const auditSetting = (
  sql: Sql,
  sessionId: string,
  { userId, admin }: { userId: string; admin: boolean },
  name: string,
  value: string,
): Query => sql`
  insert into audit_log (user_id, session_id, name, decision, source, decided_by, reason)
  select user_id, id, ${name}, 'changed', ${admin ? "admin" : "user"}, ${userId}, ${value}
  from sessions where id = ${sessionId}`;

/** An approval keeps the input that was asked about, and the journal the one that ran. */
export function listAudit(sql: Sql, scope: Scope, query: Filter & { userId?: string }): Promise<Page<AuditEntry>> {
  // A turn's entries are found by its session, and have none once that is deleted.
  const ofTurn = sql`and (session_id = (select session_id from turns where id = ${query.turnId ?? null}) or session_id is null)`;
  const rows = sql`
    select ordinal, user_id, session_id, turn_id, call_id, approval_id, name, fingerprint, decision, source,
      decided_by, reason, created_at, coalesce(
        (select case when l.decision = 'asked' then input else coalesce(edited_input, input) end
          from approvals where id = l.approval_id),
        (select input from tool_calls where id = l.call_id)) as input
    from audit_log l where ${visible(sql, scope, "l.session_id")} ${matching(sql, query)}
      ${query.turnId ? ofTurn : sql``} ${query.userId ? sql`and user_id = ${query.userId}` : sql``}`;
  return pagedInSight(sql, scope, rows, query);
}
