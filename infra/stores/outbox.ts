import type { Page } from "../../schema/common.ts";
import type { Delivery } from "../../schema/delivery.ts";
import { found } from "../../schema/refusal.ts";
import type { DeliveryRef } from "../../schema/background.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { type Filter, matching, one, paged } from "./scope.ts";

const deliveries = (sql: Sql, userId: string) => sql`
  select ordinal, id, destination_id, type, data, status, attempts, error, receipts, next_attempt_at, created_at, ended_at
  from outbox where user_id = ${userId}`;

export function listDeliveries(
  sql: Sql,
  userId: string,
  query: Filter & { destinationId?: string },
): Promise<Page<Delivery>> {
  const rows = sql`${deliveries(sql, userId)} ${matching(sql, query)}
    ${query.destinationId ? sql`and destination_id = ${query.destinationId}` : sql``}`;
  return paged(sql, rows, query, "newest first");
}

export const getDelivery = async (sql: Sql, userId: string, id: string): Promise<Delivery> =>
  found(await one<Delivery>(sql`${deliveries(sql, userId)} and id = ${id}`), "delivery", id);

/** Starts a new round for the user's deliveries that meet the condition, and says how many do. */
export async function replay(sql: Sql, userId: string, condition: Query): Promise<number> {
  const { count } = await sql`
    update outbox set status = 'pending', round = round + 1, attempts = 0, next_attempt_at = now(), check_at = now(),
      ended_at = null, receipts = case when status = 'delivered' then '{}' else receipts end
    where user_id = ${userId} and ${condition}`;
  return count;
}

/** An event with its destination. */
export interface Outgoing extends Pick<Delivery, "id" | "type" | "data" | "attempts" | "createdAt"> {
  userId: string;
  address: string;
  secret: string | null;
}

/** Gives no row once the round is over, or a replay has taken its place. */
export const outgoing = (sql: Sql, { deliveryId, round }: DeliveryRef): Query<Outgoing> => sql`
  select o.id, o.user_id, o.type, o.data, o.attempts, o.created_at, d.address, d.secret
  from outbox o join destinations d on d.id = o.destination_id
  where o.id = ${deliveryId} and o.round = ${round} and o.status = 'pending'`;

/** Writing the same attempt again changes nothing. */
export function recordAttempt(
  sql: Sql,
  { deliveryId, round }: DeliveryRef,
  { number, error, retryInMs }: { number: number; error?: string; retryInMs?: number },
): Query {
  const status = error === undefined ? "delivered" : retryInMs === undefined ? "failed" : "pending";
  const next = sql`now() + ${retryInMs ?? null}::float8 * interval '1 millisecond'`;
  return sql`
    update outbox set status = ${status}, attempts = ${number}, error = ${error ?? null}, next_attempt_at = ${next},
      check_at = ${next} + interval '1 minute', ended_at = case when ${status} <> 'pending' then now() end
    where id = ${deliveryId} and round = ${round} and status = 'pending'`;
}
