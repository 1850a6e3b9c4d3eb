import type { Page, PageQuery } from "../../schema/common.ts";
import type { Suspension } from "../../schema/usage.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { paged } from "./scope.ts";

export const refuseSuspended = (sql: Sql, userId: string): Query =>
  sql`select refuse(403, 'user_suspended', 'This account is suspended.') from suspensions where user_id = ${userId}`;

export const suspend = (sql: Sql, userId: string, note?: string): Query<Suspension> => sql`
  insert into suspensions (user_id, note) values (${userId}, ${note ?? null})
  on conflict (user_id) do update set note = excluded.note returning *`;

export const restore = (sql: Sql, userId: string): Query<Suspension> =>
  sql`delete from suspensions where user_id = ${userId} returning *`;

export const listSuspensions = (sql: Sql, query: PageQuery): Promise<Page<Suspension>> =>
  paged(sql, sql`select row_number() over (order by user_id) as ordinal, * from suspensions`, query);

/** Newest first, so that cancelling them in this order starts none. */
export const unfinishedTurns = (sql: Sql, userId: string): Query<{ sessionId: string; turnId: string }> => sql`
  select session_id, id as turn_id from turns
  where user_id = ${userId} and status in ('queued', 'running', 'waiting') order by active, ordinal desc`;
