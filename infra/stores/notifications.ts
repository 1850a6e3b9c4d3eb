import type { Page, PageQuery } from "../../schema/common.ts";
import type { Notification } from "../../schema/delivery.ts";
import { found } from "../../schema/refusal.ts";
import type { Sql } from "../postgres/connect.ts";
import { one, paged } from "./scope.ts";

const columns = (sql: Sql) => sql`ordinal, id, session_id, turn_id, automation_id, title, text, created_at, read_at`;

export function listNotifications(
  sql: Sql,
  userId: string,
  query: PageQuery & { unread?: boolean },
): Promise<Page<Notification>> {
  const filter = query.unread === undefined ? sql`` : sql`and (read_at is null) = ${query.unread}::boolean`;
  const rows = sql`select ${columns(sql)} from notifications where user_id = ${userId} ${filter}`;
  return paged(sql, rows, query, "newest first");
}

export async function markRead(sql: Sql, userId: string, id: string): Promise<Notification> {
  const marked = await one<Notification>(sql`
    update notifications set read_at = coalesce(read_at, now()) where id = ${id} and user_id = ${userId}
    returning ${columns(sql)}`);
  return found(marked, "notification", id);
}

export async function markAllRead(sql: Sql, userId: string): Promise<void> {
  await sql`update notifications set read_at = now() where user_id = ${userId} and read_at is null`;
}

export async function deleteNotification(sql: Sql, userId: string, id: string): Promise<void> {
  const [deleted] = await sql`delete from notifications where id = ${id} and user_id = ${userId} returning id`;
  found(deleted, "notification", id);
}
