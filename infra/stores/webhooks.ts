import { randomBytes } from "node:crypto";
import type { Page, PageQuery } from "../../schema/common.ts";
import type { Webhook, WebhookFields } from "../../schema/delivery.ts";
import { found } from "../../schema/refusal.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { ensureUser } from "./keys.ts";
import { one, paged } from "./scope.ts";

export const newSigningSecret = (): string => `whsec_${randomBytes(32).toString("base64")}`;

const columns = (sql: Sql) => sql`id, address as url, events, created_at`;
const owned = (sql: Sql, userId: string) => sql`user_id = ${userId} and kind = 'webhook'`;
const oneWebhook = async (id: string, rows: Query) => found(await one<Webhook>(rows), "webhook", id);

export async function createWebhook(sql: Sql, userId: string, { url, events }: WebhookFields, max: number) {
  const results = await sql.batch([
    ensureUser(sql, userId),
    sql`select from users where id = ${userId} for no key update`,
    sql`select refuse(409, 'too_many_webhooks', ${`A user may have ${max} webhooks (delivery.maxWebhooksPerUser).`})
      where (select count(*) from destinations where ${owned(sql, userId)}) >= ${max}`,
    sql<(Webhook & { secret: string })[]>`
      insert into destinations (user_id, kind, address, secret, events)
      values (${userId}, 'webhook', ${url}, ${newSigningSecret()}, ${events}::text[]) returning ${columns(sql)}, secret`,
  ]);
  return results[3][0]!;
}

export const listWebhooks = (sql: Sql, userId: string, query: PageQuery): Promise<Page<Webhook>> =>
  paged(sql, sql`select ordinal, ${columns(sql)} from destinations where ${owned(sql, userId)}`, query);

export const updateWebhook = (
  sql: Sql,
  userId: string,
  id: string,
  { url, events, secret }: Partial<WebhookFields> & { secret?: string },
): Promise<Webhook> =>
  oneWebhook(
    id,
    sql`update destinations set address = coalesce(${url ?? null}, address),
      events = coalesce(${events ?? null}::text[], events), secret = coalesce(${secret ?? null}, secret)
    where id = ${id} and ${owned(sql, userId)} returning ${columns(sql)}`,
  );

export const deleteWebhook = (sql: Sql, userId: string, id: string): Promise<Webhook> =>
  oneWebhook(id, sql`delete from destinations where id = ${id} and ${owned(sql, userId)} returning ${columns(sql)}`);
