import type { Backend } from "../../infra/backend.ts";
import { transaction } from "../../infra/postgres/db.ts";
import { type AutomationRow, getRun, lockOwnAutomation, unfinishedRuns } from "../../infra/stores/automations.ts";
import { refuseSuspended } from "../../infra/stores/suspensions.ts";
import type { AutomationRun } from "../../schema/automation.ts";
import { Refusal } from "../../schema/refusal.ts";
import { startRuns } from "./start-runs.ts";

interface Request {
  trigger: "manual" | "webhook";
  /** A second request with the same key gives the first one's run. */
  key: string;
  payload?: string;
}

/** Adds a run outside the schedule. It is never skipped: unless overlap is allowed, it waits for those before it. */
export const requestRun = (
  { db, config }: Pick<Backend, "db" | "config">,
  { userId, id }: Pick<AutomationRow, "userId" | "id">,
  { trigger, key, payload }: Request,
): Promise<AutomationRun> =>
  transaction(db, async (tx) => {
    const { sql } = tx;
    const automation = await lockOwnAutomation(sql, userId, id);
    const [known] = await sql<{ id: string }[]>`
      select id from automation_runs where automation_id = ${id} and trigger = ${trigger} and key = ${key}`;
    if (known) return getRun(sql, id, known.id);

    await refuseSuspended(sql, userId);
    if (trigger === "webhook" && automation.paused) throw new Refusal(409, "paused", "This automation is paused.");
    const max = config.current.automations.maxUnfinishedRuns;
    if ((await unfinishedRuns(sql, id)).length >= max) {
      throw new Refusal(429, "queue_full", `${max} of its runs have not ended (automations.maxUnfinishedRuns).`);
    }
    const [run] = await sql<{ id: string }[]>`
      insert into automation_runs (automation_id, trigger, key, due_at, payload)
      values (${id}, ${trigger}, ${key}, now(), ${payload ?? null}) returning id`;
    await startRuns(tx, automation);
    return getRun(sql, id, run!.id);
  });
