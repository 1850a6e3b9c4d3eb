import type { Query, Sql } from "../postgres/connect.ts";

/** For a task, it marks the session that the task is of. */
export const markPublic = (sql: Sql, sessionId: string): Query => sql`
  update sessions set is_public = true
  where id = (select coalesce(parent_id, id) from sessions where id = ${sessionId}) and not is_public`;

/** Gives a row when others than its user take part in the session, or in the one that it is a task of. */
export const publicSession = (sql: Sql, sessionId: string): Query => sql`
  select from sessions s join sessions p on p.id = coalesce(s.parent_id, s.id)
  where s.id = ${sessionId} and (p.is_public or p.specialists is not null)`;
