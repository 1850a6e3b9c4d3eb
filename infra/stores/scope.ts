import type { Page, PageQuery } from "../../schema/common.ts";
import type { Query, Sql } from "../postgres/connect.ts";

/** Whose rows a query may touch. `everyone` is for the admin's routes and for Perdure's own work. */
export type Scope = { userId: string; token?: Pin } | "everyone";

type Pin = { agent: string; withTasks?: boolean };

/** A token sees its user's own sessions with its agent, and no room. */
const pinned = (sql: Sql, userId: string, { agent, withTasks }: Pin, column: string): Query => sql`(
  select root.user_id = ${userId} and root.agent = ${agent} and root.parent_id is null and root.specialists is null
  from sessions one join sessions root on root.id = ${withTasks ? sql`coalesce(one.parent_id, one.id)` : sql`one.id`}
  where one.id = ${sql(column)})`;

/**
 * The one rule of visibility, as a condition on a column that holds a session's id:
 * a user sees the sessions that they own or are a member of, what is in them, and their tasks' sessions.
 * It is a lookup for each row and no join, which Postgres might begin by reading all of the user's sessions.
 * So it finds nothing by itself: a list across sessions needs in-sight.ts.
 */
export const visible = (sql: Sql, scope: Scope, column: string): Query =>
  scope === "everyone"
    ? sql`true`
    : scope.token
      ? pinned(sql, scope.userId, scope.token, column)
      : sql`(select seen.user_id = ${scope.userId} or exists (
          select from session_members m where m.session_id in (seen.id, seen.parent_id) and m.user_id = ${scope.userId})
        from sessions seen where seen.id = ${sql(column)})`;

/** Rolls the transaction back with a 404 unless the session is visible. */
export const requireSession = (sql: Sql, scope: Scope, sessionId: string): Query => sql`
  select refuse(404, 'not_found', ${`There is no session with the id "${sessionId}".`})
  where not exists (select from sessions s where s.id = ${sessionId} and ${visible(sql, scope, "s.id")})`;

/** The filters that lists share. */
export interface Filter extends Paging {
  sessionId?: string;
  turnId?: string;
  status?: string;
}

/** Conditions to append to a `where`. */
export const matching = (sql: Sql, { sessionId, turnId, status }: Filter): Query => sql`
  ${sessionId ? sql`and session_id = ${sessionId}` : sql``}
  ${turnId ? sql`and turn_id = ${turnId}` : sql``}
  ${status ? sql`and status = ${status}` : sql``}`;

export type Order = "oldest first" | "newest first";

export interface Paging extends PageQuery {
  newestFirst?: boolean;
  /** Milliseconds. For a list that is oldest first, which then ends where its rows become too young. */
  olderThan?: number;
}

/** How many rows too young a page looks past. Transactions that overlap take their times and ordinals in different orders. */
const outOfOrder = 20;

/** Rows of a list. A function can cut the queries that it is made of to a page each. */
export type Part = Query | ((pageOf: (rows: Query) => Query) => Query);

/** One page of a query whose rows have an `ordinal`, or of several that share no row, each read by its own index. */
export async function paged<Item extends object>(
  sql: Sql,
  rows: Query | Part[],
  { limit, cursor, newestFirst, olderThan }: Paging,
  order: Order = newestFirst ? "newest first" : "oldest first",
): Promise<Page<Item>> {
  const [rest, first] =
    order === "oldest first"
      ? [sql`ordinal > ${cursor ?? 0}`, sql`order by ordinal limit ${limit + 1}`]
      : [sql`ordinal < ${cursor ?? Number.MAX_SAFE_INTEGER}`, sql`order by ordinal desc limit ${limit + 1}`];
  const oldOf = (part: Query, ageMs: number) => sql`
    select * from (select * from (${part}) listed where ${rest} order by ordinal limit ${limit + 1 + outOfOrder}) near
    where created_at < ${new Date(Math.max(Date.now() - ageMs, 0))}`;
  const pageOf = (part: Query) =>
    sql`(select * from (${olderThan ? oldOf(part, olderThan) : part}) listed where ${rest} ${first})`;
  const pages = [rows].flat().map((part) => pageOf(typeof part === "function" ? part(pageOf) : part));
  const [, found] = await sql.batch([
    // The right index depends on the values: one user has ten rows and another a million.
    sql`select set_config('plan_cache_mode', 'force_custom_plan', true)`,
    sql<{ ordinal: number }[]>`
      select * from (${pages.reduce((all, page) => sql`${all} union all ${page}`)}) pages ${first}`,
  ]);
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
