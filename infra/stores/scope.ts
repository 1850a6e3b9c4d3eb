import type { Page, PageQuery } from "../../schema/common.ts";
import type { Query, Sql } from "../postgres/connect.ts";

/** Whose rows a query may touch. `everyone` is for the admin's routes and for Perdure's own work. */
export type Scope = { userId: string; token?: Pin } | "everyone";

type Pin = { agent: string; withTasks?: boolean };

/** A token sees its user's own sessions with its agent, and no room. */
const pinned = (sql: Sql, userId: string, { agent, withTasks }: Pin, column: string): Query => sql`exists (
  select from sessions one join sessions root on root.id = ${withTasks ? sql`coalesce(one.parent_id, one.id)` : sql`one.id`}
  where one.id = ${sql(column)} and root.user_id = ${userId} and root.agent = ${agent}
    and root.parent_id is null and root.specialists is null)`;

/**
 * The one rule of visibility, as a condition on a column that holds a session's id:
 * a user sees the sessions that they own or are a member of, what is in them, and their tasks' sessions.
 */
export const visible = (sql: Sql, scope: Scope, column: string): Query =>
  scope === "everyone"
    ? sql`true`
    : scope.token
      ? pinned(sql, scope.userId, scope.token, column)
      : sql`exists (select from (
        select id from sessions where user_id = ${scope.userId}
        union all select session_id from session_members where user_id = ${scope.userId}
        union all select task.id from session_members m join sessions task on task.parent_id = m.session_id
          where m.user_id = ${scope.userId}
      ) mine where mine.id = ${sql(column)})`;

/** Rolls the transaction back with a 404 unless the session is visible. */
export const requireSession = (sql: Sql, scope: Scope, sessionId: string): Query => sql`
  select refuse(404, 'not_found', ${`There is no session with the id "${sessionId}".`})
  where not exists (select from sessions s where s.id = ${sessionId} and ${visible(sql, scope, "s.id")})`;

/** The filters that lists share. */
export interface Filter extends PageQuery {
  sessionId?: string;
  turnId?: string;
  status?: string;
  /** Milliseconds. */
  olderThan?: number;
}

/** Conditions to append to a `where`. */
export const matching = (sql: Sql, { sessionId, turnId, status, olderThan }: Filter): Query => sql`
  ${sessionId ? sql`and session_id = ${sessionId}` : sql``}
  ${turnId ? sql`and turn_id = ${turnId}` : sql``}
  ${status ? sql`and status = ${status}` : sql``}
  ${olderThan ? sql`and created_at < ${new Date(Math.max(Date.now() - olderThan, 0))}` : sql``}`;

/** One page of a query whose rows have an `ordinal`. */
export async function paged<Item extends object>(
  sql: Sql,
  rows: Query,
  { limit, cursor, newestFirst }: PageQuery & { newestFirst?: boolean },
  order: "oldest first" | "newest first" = newestFirst ? "newest first" : "oldest first",
): Promise<Page<Item>> {
  const rest =
    order === "oldest first"
      ? sql`ordinal > ${cursor ?? 0} order by ordinal`
      : sql`ordinal < ${cursor ?? Number.MAX_SAFE_INTEGER} order by ordinal desc`;
  const found = await sql<{ ordinal: number }[]>`select * from (${rows}) listed where ${rest} limit ${limit + 1}`;
  return {
    items: found.slice(0, limit).map(withoutOrdinal<Item>),
    nextCursor: found.length > limit ? String(found[limit - 1]!.ordinal) : null,
  };
}

const withoutOrdinal = <Item>({ ordinal: _, ...item }: { ordinal?: number }) => item as Item;

/** The first row of a query that is also used for lists. */
export async function one<Item extends object>(rows: Query): Promise<Item | undefined> {
  const [row] = await rows;
  return row && withoutOrdinal<Item>(row);
}
