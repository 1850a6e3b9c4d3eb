import type { Backend } from "../infra/backend.ts";
import { repeat } from "../infra/repeat.ts";
import { deleteEnded } from "../infra/retention.ts";
import { reconcileAutomations, reconcileRuns } from "./automations/reconcile.ts";
import { startChannels } from "./channels/start.ts";
import { sweepCheckpoints, sweepEveryMs } from "./checkpoints/sweep.ts";
import { reconcileOutbox } from "./delivery/reconcile.ts";
import { reconcileMediaJobs } from "./media/jobs.ts";
import { startIndexing } from "./memory/indexing.ts";
import { deleteOldNotes } from "./learning/forget.ts";
import { reconcileUpkeep } from "./upkeep/reconcile.ts";
import { reconcileUserDeletions } from "./users/delete-user.ts";

/** What a worker does unasked: it brings rows that are due to their end, and deletes what is old. */
export function startBackgroundWork(backend: Backend): () => Promise<unknown> {
  const { db, config, home } = backend;
  const stops = [
    reconcileAutomations(backend),
    reconcileRuns(backend),
    reconcileOutbox(backend),
    startChannels(backend),
    startIndexing(backend),
    reconcileUserDeletions(backend),
    reconcileUpkeep(backend),
    reconcileMediaJobs(backend),
    repeat("Deleting old notes", 3_600_000, () => deleteOldNotes(db.sql)),
    repeat("Deleting old runs and deliveries", 60_000, () => deleteEnded(db.sql, config.current.limits)),
    repeat("Sweeping checkpoints", sweepEveryMs, () => sweepCheckpoints(db.sql, home)),
  ];
  return () => Promise.all(stops.map((stop) => stop()));
}
