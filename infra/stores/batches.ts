import type { BatchSummary, Task } from "../../schema/batch.ts";
import type { Page } from "../../schema/common.ts";
import { found } from "../../schema/refusal.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import type { Db } from "../postgres/db.ts";
import { turnsTopic } from "../postgres/wakeups.ts";
import { pagedInSight } from "./in-sight.ts";
import { type Filter, matching, one, type Scope, visible } from "./scope.ts";

export type BatchRow = Omit<BatchSummary, "workflowId" | "temporalUrl">;

const batches = (sql: Sql, scope: Scope) => sql`
  select ordinal, id, session_id, user_id, turn_id, kind, status, round, callback_turn_id, created_at, ended_at,
    (select json_object_agg(status, count) from (select status, count(*) from tasks where batch_id = b.id group by 1) c)
      as counts
  from batches b where ${visible(sql, scope, "b.session_id")}`;

export const getBatch = async (sql: Sql, scope: Scope, id: string): Promise<BatchRow> =>
  found(await one<BatchRow>(sql`${batches(sql, scope)} and id = ${id}`), "batch", id);

export const listBatches = (sql: Sql, scope: Scope, query: Filter): Promise<Page<BatchRow>> =>
  pagedInSight(sql, scope, sql`${batches(sql, scope)} ${matching(sql, query)}`, query, { order: "newest first" });

/** For a batch that the caller is known to see. */
export const batchTasks = (sql: Sql, batchId: string): Query<Task> => sql`
  select key, status, text, error, prompt, depends_on, agent, model, attempt,
    case when attempt > 0 then session_id end as session_id, turn_id, deadline, started_at, ended_at
  from tasks where batch_id = ${batchId} order by ordinal`;

/** Resolves as soon as the batch has ended or is gone, or when the signal aborts. */
export async function awaitBatch(
  { sql, wakeups }: Db,
  { id, sessionId }: BatchRow,
  signal: AbortSignal,
): Promise<void> {
  using watch = wakeups.watch(turnsTopic(sessionId), signal);
  while (!signal.aborted && (await sql`select from batches where id = ${id} and ended_at is null`).length > 0) {
    await watch.changed();
  }
}
