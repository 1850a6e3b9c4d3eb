import type { Backend } from "../../infra/backend.ts";
import { log } from "../../infra/log.ts";
import { ModelError } from "../providers/failure.ts";
import { curate } from "./curate.ts";
import { digestBatch } from "./digest.ts";
import { gather, readUpkeep } from "./gather.ts";

const maxFailures = 8;

/** An error's text may quote the conversation. */
const causeOf = (error: unknown) => (error instanceof ModelError ? error.reason : (error as Error).name);

/** Deals with one batch of a session's turns, and says whether to go on. */
export async function keepUp(backend: Backend, sessionId: string): Promise<"more" | "done"> {
  const { sql } = backend.db;
  const config = backend.config.current;
  const [row] = await readUpkeep(sql, sessionId);
  if (!row || !config.learning.upkeep) return "done";
  const unchanged = sql`id = ${sessionId} and ended_turns = ${row.endedTurns}`;
  const batch = await gather(sql, config, row);
  if (!batch) {
    await sql`update upkeep set quiet_from = null, waiting_from = null where ${unchanged}`;
    return "done";
  }
  try {
    await digestBatch(backend, row, batch);
  } catch (error) {
    log.warn({ sessionId, cause: causeOf(error) }, "upkeep failed, and its turns go on waiting");
    // Each wait is twice the last. In the end only the session's next turn brings another attempt.
    const waitMs = row.failures + 1 < maxFailures ? config.learning.pause * (2 ** row.failures - 1) : null;
    await sql`
      update upkeep set failures = least(failures + 1, ${maxFailures}), waiting_from = null,
        quiet_from = now() + ${waitMs}::float8 * interval '1 ms'
      where id = ${sessionId}`;
    return "done";
  }
  if (config.learning.curator && batch.turnCount > 0) {
    await curate(backend, row, batch).catch((error) => {
      log.warn(
        { sessionId, cause: causeOf(error) },
        "the curator gave no verdict, and checks again at the next upkeep",
      );
    });
  }
  // A turn that has ended meanwhile waits for a pause of its own.
  return (await sql`select from upkeep where ${unchanged}`).length > 0 ? "more" : "done";
}
