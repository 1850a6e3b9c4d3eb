import { scrub } from "../../infra/log.ts";
import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { closeRequest, type RequestResult, unpaid } from "../../infra/stores/model-requests.ts";
import { cleanText } from "../../schema/clean.ts";
import type { MediaItemStatus, MediaKind, MediaOrder } from "../../schema/media.ts";
import { oneLine } from "../tools/catalog/family.ts";
import { mediaTypeOf } from "./gallery.ts";
import type { Answer } from "./maker.ts";

/** An item, with what it takes from its job. */
export interface Item {
  id: string;
  jobId: string;
  userId: string;
  sessionId: string | null;
  turnId: string | null;
  kind: MediaKind;
  model: string;
  request: MediaOrder;
  status: MediaItemStatus;
  requestId: string | null;
  operation: string | null;
  stopped: boolean;
  attempts: number;
  startedAt: Date | null;
}

export const readItem = (sql: Sql, id: string): Query<Item> => sql`
  select i.id, job_id, user_id, session_id, turn_id, kind, model, request, i.status, request_id, operation, attempts,
    stopped, started_at
  from media_items i join media_jobs j on j.id = i.job_id where i.id = ${id}`;

/** The one way to change a job's items: under its lock, in one round trip that ends by settling its status. */
export const changeJob = (sql: Sql, jobId: string, queries: Query[]) =>
  sql.batch([
    sql`select from media_jobs where id = ${jobId} for no key update`,
    ...queries,
    sql`select settle_media_job(${jobId})`,
  ]);

/** Outlasts an outage, so its queries are made anew for each try. */
export async function record(sql: Sql, { jobId }: Item, queries: () => Query[]): Promise<void> {
  await patiently(() => changeJob(sql, jobId, queries()));
}

/** The fence. A worker that was presumed dead may still turn `unknown` into what it learned. */
export const isClaimed = (sql: Sql, { id, requestId }: Item): Query =>
  sql`id = ${id} and request_id is not distinct from ${requestId}::uuid and status in ('queued', 'running', 'unknown')`;

export const endItem = (sql: Sql, item: Item, status: "failed" | "unknown" | "cancelled", error: string): Query => sql`
  update media_items set status = ${status}, error = ${cleanText(scrub(error).slice(0, 2000))}
  where ${isClaimed(sql, item)}`;

export const later = (sql: Sql, ms: number): Query => sql`now() + ${ms}::float8 * interval '1 ms'`;

/** Closes the item's row in the request log, unless that has been done. These lock shared rows, so they go last. */
export function logRequest(sql: Sql, item: Item, outcome: Partial<RequestResult>): Query[] {
  const durationMs = Math.min(Math.max(Date.now() - item.startedAt!.getTime(), 0), 2 ** 31 - 1);
  const result = { model: item.model, fallback: false, durationMs, ...unpaid, ...outcome };
  return [
    sql`update media_items set cost_usd = coalesce(cost_usd, 0) + ${result.costUsd}::float8
      where id = ${item.id} and ${result.costUsd !== null}::boolean
        and exists (select from model_requests where id = ${item.requestId} and duration_ms is null)`,
    closeRequest(sql, item.requestId!, result, { addToTurn: false }),
  ];
}

/** What a provider's last word on an item comes to. A file that was paid for is kept, whatever became of the claim. */
export function finishItem(sql: Sql, item: Item, made: Answer): Query[] {
  const mediaType = "data" in made ? mediaTypeOf(made.data) : undefined;
  if (!("data" in made) || !mediaType?.startsWith(item.kind)) {
    return [
      sql`update media_items set operation = null where ${isClaimed(sql, item)}`,
      endItem(
        sql,
        item,
        item.stopped ? "cancelled" : "failed",
        "refusal" in made ? made.refusal : `The answer is no ${item.kind} of a known type.`,
      ),
    ];
  }
  const { prompt } = item.request;
  return [
    sql`insert into media (user_id, session_id, origin, media_type, name, prompt, model, tags, data)
      select user_id, session_id, ${item.requestId}::text, ${mediaType}, ${oneLine(prompt, 60)}, ${prompt}, model, tags,
        ${made.data}::bytea
      from media_jobs where id = ${item.jobId} on conflict do nothing`,
    sql`update media_items set status = 'completed', error = null,
      media_id = (select id from media where user_id = ${item.userId} and origin = ${item.requestId}::text)
      where id = ${item.id} and request_id = ${item.requestId}`,
  ];
}
