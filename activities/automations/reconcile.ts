import { transaction } from "../../infra/postgres/db.ts";
import { reconcileRows } from "../../infra/reconciler/rows.ts";
import { type AutomationRow, lockAutomation, needsSync, overdueAt } from "../../infra/stores/automations.ts";
import { ensureRunning, type Services } from "../../infra/temporal/start-background.ts";
import { startRuns } from "./start-runs.ts";
import { firingOptions, syncSchedule } from "./sync-schedule.ts";

/** Looks at an automation when it has changed, and when a due time has passed without a run. */
export function reconcileAutomations(services: Services): () => Promise<void> {
  const { sql } = services.db;
  return reconcileRows<AutomationRow>(sql, "automations", async (automation) => {
    const { id, version, nextDueAt, deleted } = automation;
    if (nextDueAt && nextDueAt <= new Date()) {
      await ensureRunning(services, "automation", firingOptions(services, automation));
    }
    await syncSchedule(services, automation);
    // A run that deleted its own automation has yet to deliver its answer. Until then, the lease brings the row back.
    if (deleted) {
      return sql`delete from automations where id = ${id} and not exists (
        select from automation_runs where automation_id = ${id} and (ended_at is null or lingers) and turn_id is not null)`;
    }
    const { count } = await sql`
      update automations set synced_version = version, check_at = case
        when next_due_at > now() then ${overdueAt(sql, sql`next_due_at`)}
        when next_due_at is not null then now() + interval '15 seconds' end
      where id = ${id} and version = ${version}`;
    // Another process may have written the newer version to Temporal before this one wrote the older.
    return count > 0 || sql`update automations set ${needsSync(sql)} where id = ${id}`;
  });
}

/** Starts the run that waited for one that has ended. The turn's own transaction cannot take the automation's lock. */
export const reconcileRuns = ({ db }: Services): (() => Promise<void>) =>
  reconcileRows<{ id: string; automationId: string }>(db.sql, "automation_runs", ({ id, automationId }) =>
    transaction(db, async (tx) => {
      const automation = await lockAutomation(tx.sql, automationId);
      if (automation) await startRuns(tx, automation);
      await tx.sql`update automation_runs set check_at = null where id = ${id}`;
    }),
  );
