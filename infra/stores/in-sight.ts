// Lists across sessions. `visible` only checks a row, so these find the rows to check, a page at a time.
import type { Page } from "../../schema/common.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { type Filter, type Order, paged, type Part, type Scope } from "./scope.ts";

/** Narrows a query of sessions, which ends in a `where`, to those that a user owns and those that they have joined. */
export const ownAndJoined = (sql: Sql, scope: Scope, sessions: Query): Query[] =>
  scope === "everyone"
    ? [sessions]
    : [
        sql`${sessions} and user_id = ${scope.userId}`,
        sql`select joined.* from session_members member, lateral (
            ${sessions} and id = member.session_id and user_id <> ${scope.userId} offset 0) joined
          where member.user_id = ${scope.userId}`,
      ];

/** Only a room, with its tasks' sessions, holds rows of anyone but its owner. */
const ownAndShared = (sql: Sql, userId: string, rows: Query): Part[] => [
  sql`select * from (${rows}) own where user_id = ${userId}`,
  (pageOf) => sql`
    with rooms as (
      select session_id as id from session_members where user_id = ${userId}
      union select id from sessions where user_id = ${userId} and specialists is not null
    ), shared as (
      select id from rooms
      union select task.id from rooms, lateral (select id from sessions where parent_id = rooms.id offset 0) task
    )
    select theirs.* from shared,
      lateral ${pageOf(sql`select * from (${rows}) r where session_id = shared.id and user_id <> ${userId}`)} theirs`,
];

/**
 * `paged` for rows with a `user_id` and a `session_id`, which must have passed `visible` and the filter.
 * `statuses` is for a table whose only index across users starts with its status.
 */
export function pagedInSight<Item extends object>(
  sql: Sql,
  scope: Scope,
  rows: Query,
  filter: Filter,
  { order, statuses }: { order?: Order; statuses?: readonly string[] } = {},
): Promise<Page<Item>> {
  const parts =
    filter.sessionId || filter.turnId
      ? rows
      : scope !== "everyone"
        ? ownAndShared(sql, scope.userId, rows)
        : statuses && !filter.status
          ? statuses.map((status) => sql`select * from (${rows}) r where status = ${status}`)
          : rows;
  return paged(sql, parts, filter, order);
}
