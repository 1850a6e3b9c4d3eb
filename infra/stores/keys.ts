import { hash, randomBytes } from "node:crypto";
import type { Page, PageQuery } from "../../schema/common.ts";
import type { ApiKey } from "../../schema/key.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { one, paged } from "./scope.ts";

/** Keys are long and random, so a fast hash is enough. */
export const hashKey = (key: string): Buffer => hash("sha256", key, "buffer");

export const ensureUser = (sql: Sql, userId: string): Query =>
  sql`insert into users (id) values (${userId}) on conflict do nothing`;

const columns = (sql: Sql) => sql`ordinal, id, user_id, name, created_at, revoked_at`;

export async function createKey(sql: Sql, userId: string, name?: string): Promise<ApiKey & { key: string }> {
  const key = `pd_${randomBytes(32).toString("base64url")}`;
  await ensureUser(sql, userId);
  const created = await one<ApiKey>(sql`
    insert into api_keys (user_id, name, hash) values (${userId}, ${name ?? null}, ${hashKey(key)})
    returning ${columns(sql)}`);
  return { ...created!, key };
}

export const listKeys = (sql: Sql, query: PageQuery & { userId?: string }): Promise<Page<ApiKey>> =>
  paged(
    sql,
    sql`select ${columns(sql)} from api_keys ${query.userId ? sql`where user_id = ${query.userId}` : sql``}`,
    query,
  );

export const revokeKey = (sql: Sql, id: string): Promise<ApiKey | undefined> =>
  one(sql`update api_keys set revoked_at = coalesce(revoked_at, now()) where id = ${id} returning ${columns(sql)}`);

export async function findKey(sql: Sql, key: string): Promise<{ keyId: string; userId: string } | undefined> {
  const [row] = await sql<{ keyId: string; userId: string }[]>`
    select id as key_id, user_id from api_keys where hash = ${hashKey(key)} and revoked_at is null`;
  return row;
}
