import type { Query, Sql } from "../postgres/connect.ts";

/** The failures that a file in a request can cause. */
export const refusals = ["invalid_request", "content_policy_blocked"];

/** How the model took the session's first step after each file was stored. A file that it has not met has no row. */
export const fileVerdicts = (
  sql: Sql,
  { sessionId, model, blobIds }: { sessionId: string; model: string; blobIds: string[] },
): Query<{ id: string; refused: boolean }> => sql`
  select b.id, first.reason is not null as refused
  from blobs b, lateral (
    select reason from model_requests r
    where r.session_id = ${sessionId} and r.model = ${model} and r.writer is not null and r.ordinal > b.ordinal
      and r.duration_ms is not null and (r.reason is null or r.reason = any(${refusals}::text[]))
    order by r.ordinal limit 1
  ) first
  where b.id = any(${blobIds}::uuid[])`;
