import type { Page, PageQuery } from "../../schema/common.ts";
import type { FailureReason } from "../../schema/failure.ts";
import type { Cooldown } from "../../schema/usage.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { paged } from "./scope.ts";

/** Times are milliseconds from now by Postgres's clock, and above 0 only while they apply. */
export interface ModelHealth {
  model: string;
  reason: FailureReason;
  coolingMs: number | null;
  openMs: number | null;
}

export const readHealth = (sql: Sql): Query<ModelHealth> => sql`
  select model, reason, ceil(extract(epoch from cooling_until - clock_timestamp()) * 1000)::bigint as cooling_ms,
    ceil(extract(epoch from open_until - clock_timestamp()) * 1000)::bigint as open_ms
  from model_health`;

export interface Setback {
  reason: FailureReason;
  /** How long the model must not be called. */
  coolMs?: number;
  /** How many failures in a row open the breaker, and for how long. */
  threshold: number;
  openMs: number;
}

export const noteModelFailure = (sql: Sql, model: string, { reason, coolMs, threshold, openMs }: Setback): Query =>
  sql`select note_model_failure(${model}, ${reason}, ${coolMs ?? null}, ${threshold}, ${openMs})`;

/** An answer that was already under way when a cooldown began does not end it. */
export const noteModelSuccess = (sql: Sql, model: string): Query =>
  sql`delete from model_health where model = ${model} and (cooling_until > now()) is not true`;

export const listCooldowns = (sql: Sql, query: PageQuery): Promise<Page<Omit<Cooldown, "hint">>> =>
  paged(
    sql,
    sql`
  select row_number() over (order by model) as ordinal, model, reason, failures, case when cooling_until > now() then 'cooling' else 'open' end as state,
    case when cooling_until > now() then cooling_until else open_until end as until
  from model_health where greatest(cooling_until, open_until) > now()`,
    query,
  );

/** Forgets one model's failures, or every model's, and has the reconciler wake the turns that may wait for them. */
export async function clearCooldowns(sql: Sql, model?: string): Promise<string[]> {
  const [cleared] = await sql.batch([
    sql<{ model: string }[]>`delete from model_health ${model ? sql`where model = ${model}` : sql``} returning model`,
    // A running turn may have read the cooldown and be about to park.
    sql`update turns set needs_signal = true, check_at = now()
      where status = 'running' or (status = 'waiting' and waiting_for in ('quota', 'retry'))`,
  ]);
  return cleared.map((row) => row.model);
}
