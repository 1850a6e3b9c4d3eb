import type { Backend } from "../../infra/backend.ts";
import { json } from "../../infra/postgres/connect.ts";
import { transaction } from "../../infra/postgres/db.ts";
import { lockAutomation, needsSync, overdueAt, unfinishedRuns } from "../../infra/stores/automations.ts";
import type { AutomationRef } from "../../schema/background.ts";
import { planRuns } from "./plan-runs.ts";
import { startRuns } from "./start-runs.ts";
import { deleteSchedule } from "./sync-schedule.ts";
import { timetable } from "./timetable.ts";

export const automationActivities = (backend: Backend) => ({
  /** `now` is Temporal's, so a worker whose clock is behind still finds the due time that started it. */
  async fireAutomation({ automationId, now: started }: AutomationRef & { now: number }): Promise<{ more: boolean }> {
    const outcome = await transaction(backend.db, async (db) => {
      const { sql } = db;
      const automation = await lockAutomation(sql, automationId);
      if (!automation?.schedule) return automation && { more: false };
      const [unfinished, suspensions] = await Promise.all([
        unfinishedRuns(sql, automationId),
        sql`select from suspensions where user_id = ${automation.userId}`,
      ]);
      const now = Math.max(started, Date.now());
      const { runs, nextDueAt } = planRuns(timetable(automation.schedule, automation.scheduledAt), {
        ...automation,
        now,
        unfinished: unfinished.length,
        suspended: suspensions.length > 0,
        limits: backend.config.current.automations,
      });
      if (runs.length === 0) return { more: false };

      const next = sql`${nextDueAt}::timestamptz`;
      const watch = sql`check_at = case when synced_version = version then ${overdueAt(sql, next)} else check_at end`;
      await sql`
        insert into automation_runs (automation_id, trigger, key, due_at, status, reason, ended_at)
        select ${automationId}, 'schedule', iso("dueAt"), "dueAt", status, reason,
          case when status <> 'queued' then now() end
        from json_to_recordset(${json(sql, runs)}) as planned ("dueAt" timestamptz, status text, reason text)
        order by "dueAt" on conflict do nothing`;
      await sql`
        update automations set next_due_at = ${next}, ${nextDueAt ? watch : needsSync(sql)} where id = ${automationId}`;
      await startRuns(db, automation);
      return { more: nextDueAt !== null && nextDueAt.getTime() <= now };
    });
    // Postgres does not know this schedule, as after it was restored from a backup.
    if (!outcome) await deleteSchedule(backend, automationId);
    return outcome ?? { more: false };
  },
});
