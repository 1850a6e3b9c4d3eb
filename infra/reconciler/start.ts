// Repairs the gap between Postgres and Temporal for turns and batches. Every process runs it.
import type { Db } from "../postgres/db.ts";
import { repeat } from "../repeat.ts";
import { type TemporalLink, withDeadline } from "../temporal/dispatcher.ts";
import { noticeClosedBatches, reconcileBatches } from "./batches.ts";
import { noticeClosedTurns, reconcileTurns } from "./turns.ts";

const visibilityLagMs = 10_000;

/** Finds terminated workflows with one query, however many turns are parked, and makes their rows due. */
async function noticeClosedWorkflows(db: Db, link: TemporalLink, since: Date): Promise<void> {
  const query = `WorkflowType IN ("turn", "batch", "specialist") AND ExecutionStatus IN ("Terminated", "TimedOut") AND CloseTime > "${since.toISOString()}"`;
  const ids = await withDeadline(link, (client) =>
    Array.fromAsync(client.workflow.list({ query }), ({ workflowId }) => workflowId.split("/")[1] ?? ""),
  );
  if (ids.length === 0) return;
  await noticeClosedBatches(db, ids);
  await noticeClosedTurns(db, ids);
}

export function startReconciler(db: Db, link: TemporalLink): () => Promise<unknown> {
  let since = Date.now() - 3_600_000;
  const stops = [
    reconcileTurns(db, link),
    reconcileBatches(db, link),
    repeat("The search for closed workflows", 2000, async () => {
      const now = Date.now();
      await noticeClosedWorkflows(db, link, new Date(since));
      since = now - visibilityLagMs;
    }),
  ];
  return () => Promise.all(stops.map((stop) => stop()));
}
