import type { Backend } from "../infra/backend.ts";
import { repeat } from "../infra/repeat.ts";
import { reconcileAutomations, reconcileRuns } from "./automations/reconcile.ts";
import { startChannels } from "./channels/start.ts";
import { reconcileOutbox } from "./delivery/reconcile.ts";
import { reconcileMediaJobs } from "./media/jobs.ts";
import { startIndexing } from "./memory/indexing.ts";
import { deleteOldNotes } from "./learning/forget.ts";
import { reconcileUpkeep } from "./upkeep/reconcile.ts";
import { reconcileUserDeletions } from "./users/delete-user.ts";

async function deleteEnded({ db: { sql }, config }: Backend): Promise<void> {
  const cutoff = new Date(Date.now() - config.current.limits.eventRetention);
  for (const [table, done] of Object.entries({ outbox: sql`true`, automation_runs: sql`not lingers` })) {
    await sql`delete from ${sql(table)} where id = any (array(
      select id from ${sql(table)} where ended_at < ${cutoff} and check_at is null and ${done} limit 10000))`;
  }
}

/** Keeps Temporal in line with the automations and the outbox. Nothing of either can happen without a worker. */
export function startBackgroundWork(backend: Backend): () => Promise<unknown> {
  const stops = [
    reconcileAutomations(backend),
    reconcileRuns(backend),
    reconcileOutbox(backend),
    startChannels(backend),
    startIndexing(backend),
    reconcileUserDeletions(backend),
    reconcileUpkeep(backend),
    reconcileMediaJobs(backend),
    repeat("Deleting old notes", 3_600_000, () => deleteOldNotes(backend.db.sql)),
    repeat("Deleting old runs and deliveries", 60_000, () => deleteEnded(backend)),
  ];
  return () => Promise.all(stops.map((stop) => stop()));
}
