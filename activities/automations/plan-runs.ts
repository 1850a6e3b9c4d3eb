import type { AutomationRow } from "../../infra/stores/automations.ts";
import type { Config } from "../../schema/config.ts";
import type { Timetable } from "./timetable.ts";

export interface PlannedRun {
  dueAt: Date;
  status: "queued" | "skipped" | "missed";
  reason: "downtime" | "overlap" | "queue_full" | "user_suspended" | null;
}

interface Facts extends Pick<AutomationRow, "nextDueAt" | "overlap" | "catchUp"> {
  now: number;
  unfinished: number;
  suspended: boolean;
  limits: Config["automations"];
}

const maxRunsPerPlan = 200;

/** Decides what becomes of each due time up to now, and gives the first that is left. Pure. */
export function planRuns(table: Timetable, facts: Facts): { runs: PlannedRun[]; nextDueAt: Date | null } {
  const { now, overlap, catchUp, limits } = facts;
  const runs: PlannedRun[] = [];
  let { nextDueAt, unfinished } = facts;
  while (nextDueAt && nextDueAt.getTime() <= now && runs.length < maxRunsPerPlan) {
    const dueAt = nextDueAt;
    nextDueAt = table.after(dueAt);
    const overtaken = nextDueAt !== null && nextDueAt.getTime() <= now;
    const late = now - dueAt.getTime() > limits.lateAfter;
    // Runs that are caught up together wait for each other, or `all` would come to one.
    const catchingUp = catchUp === "all" && (overtaken || late || runs.length > 0);

    let reason: PlannedRun["reason"] = null;
    if ((overtaken && catchUp !== "all") || (late && catchUp === "none")) reason = "downtime";
    else if (facts.suspended) reason = "user_suspended";
    else if (overlap === "skip" && unfinished > 0 && !catchingUp) reason = "overlap";
    else if (unfinished >= limits.maxUnfinishedRuns) reason = "queue_full";
    else unfinished++;
    runs.push({ dueAt, reason, status: reason === "downtime" ? "missed" : reason ? "skipped" : "queued" });
  }
  return { runs, nextDueAt };
}
