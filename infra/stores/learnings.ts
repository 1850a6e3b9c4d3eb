import type { Page, PageQuery } from "../../schema/common.ts";
import type { Learning, LearningAuditEntry, LearningKind } from "../../schema/learning.ts";
import { found } from "../../schema/refusal.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { one, paged } from "./scope.ts";

/** Whose ledger, knowledge and wiki: a room's if one is given, and otherwise the user's own. */
export interface Owner {
  userId: string;
  roomId?: string | null;
}

/** As the column `place` has it. */
export const placeOf = ({ userId, roomId }: Owner): string => (roomId ? `room ${roomId}` : `user ${userId}`);

/** Whatever changes a place holds this until it commits. */
export const lockPlace = (sql: Sql, owner: Owner): Query =>
  sql`select pg_advisory_xact_lock(hashtextextended(${placeOf(owner)}, 0))`;

export const unexpired = (sql: Sql): Query => sql`(expires_at is null or expires_at > now())`;

const statusColumn = (sql: Sql) =>
  sql`case when status in ('active', 'pending') and expires_at <= now() then 'expired' else status end`;

export const learnings = (sql: Sql, condition: Query): Query<Learning> => sql`
  select ordinal, id, user_id, room_id, session_id, kind, text, claim, ${statusColumn(sql)} as status, reason, decided_by,
    replaces, superseded_by, valid_from, least(expires_at, superseded_at) as valid_to, created_at, updated_at,
    (select coalesce(json_agg(json_build_object('quote', quote, 'sessionId', session_id, 'turnId', turn_id,
      'messageId', message_id) order by created_at), '[]') from evidence where learning_id = l.id) as evidence
  from learnings l where ${condition}`;

/** A person decides on their own items, wherever they said them, and on all of a room that they own. */
export async function getLearning(sql: Sql, userId: string, id: string): Promise<Learning> {
  const theirs = sql`(user_id = ${userId} or (select user_id from sessions where id = l.room_id) = ${userId})`;
  return found(await one<Learning>(learnings(sql, sql`id = ${id} and ${theirs}`)), "learned item", id);
}

interface LearningFilter extends PageQuery {
  status?: Learning["status"];
  kind?: LearningKind;
}

export function listLearnings(sql: Sql, owner: Owner, query: LearningFilter): Promise<Page<Learning>> {
  const { status, kind } = query;
  const stored = status === "expired" ? sql`expires_at <= now()` : sql`status = ${status ?? null}`;
  const condition = sql`${owner.roomId ? sql`place = ${placeOf(owner)}` : sql`user_id = ${owner.userId}`}
    ${status ? sql`and ${stored} and ${statusColumn(sql)} = ${status}` : sql``} ${kind ? sql`and kind = ${kind}` : sql``}`;
  return paged(sql, learnings(sql, condition), query, "newest first");
}

/** Who decided, if a person did, and why. */
export interface Decision {
  userId?: string;
  reason?: string;
}

export const audit = (sql: Sql, id: string, action: LearningAuditEntry["action"], by: Decision = {}): Query => sql`
  insert into learning_audit (learning_id, action, user_id, reason)
  values (${id}, ${action}, ${by.userId ?? null}, ${by.reason ?? null})`;

export const auditToolUse = (sql: Sql, turnId: string, items: readonly { id: string }[]): Query =>
  sql`select audit_uses(${turnId}, ${items.map(({ id }) => id)}::uuid[], 'used_by_tool')`;

export function listAudit(sql: Sql, id: string, query: PageQuery): Promise<Page<LearningAuditEntry>> {
  const rows = sql`select ordinal, action, user_id, turn_id, reason, created_at from learning_audit where learning_id = ${id}`;
  return paged(sql, rows, query);
}
