import type { Backend } from "../../infra/backend.ts";
import { repeat } from "../../infra/repeat.ts";
import { backgroundOptions, ensureRunning } from "../../infra/temporal/start-background.ts";
import type { UpkeepRef } from "../../schema/background.ts";

/** Few, so that a backlog does not crowd out the turns that people wait for. */
const sessionsPerPass = 10;

/**
 * Starts the workflow of each session that has paused. The due time follows the config, so `reconcileRows` does not
 * fit. A row comes due again shortly, until its workflow has found nothing left to do.
 */
export function reconcileUpkeep(backend: Backend): () => Promise<void> {
  const { sql } = backend.db;
  return repeat("Starting upkeep", 500, async () => {
    const { upkeep, pause } = backend.config.current.learning;
    if (!upkeep) return;
    const cutoff = sql`now() - ${pause}::float8 * interval '1 ms'`;
    const due = await sql<(UpkeepRef & { userId: string; busy: boolean })[]>`
      update upkeep u set quiet_from = ${cutoff} + interval '3 seconds'
      where id = any (array(
        select id from upkeep where quiet_from <= ${cutoff}
        order by quiet_from limit ${sessionsPerPass} for no key update skip locked))
      returning id as session_id, (select user_id from sessions where id = u.id) as user_id,
        coalesce(waiting_from > now() - interval '1 hour', true)
          and exists (select from turns where session_id = u.id and active and status = 'running') as busy`;
    for (const { sessionId, userId } of due.filter(({ busy }) => !busy)) {
      await ensureRunning(backend, "upkeep", backgroundOptions(backend, userId, `upkeep/${sessionId}`, { sessionId }));
    }
  });
}
