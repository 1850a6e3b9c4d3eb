import type { Sql } from "../../infra/postgres/connect.ts";
import { type AutomationRow, ownedAutomations } from "../../infra/stores/automations.ts";
import { paged } from "../../infra/stores/scope.ts";
import { type Automation, automation } from "../../schema/automation.ts";
import type { Page, PageQuery } from "../../schema/common.ts";
import { completed } from "./settings.ts";
import { dueTimesFrom, timetable } from "./timetable.ts";

/** Parsing drops what the API does not show, the secret above all. */
export const describeAutomation = (row: AutomationRow): Automation =>
  automation.parse({
    ...completed(row.settings),
    ...row,
    nextDueTimes: row.schedule ? dueTimesFrom(timetable(row.schedule, row.scheduledAt), row.nextDueAt, 5) : [],
    hasWebhook: row.secret !== null,
  });

export async function listAutomations(sql: Sql, userId: string, query: PageQuery): Promise<Page<Automation>> {
  const { items, nextCursor } = await paged<AutomationRow>(sql, ownedAutomations(sql, userId), query, "newest first");
  return { items: items.map(describeAutomation), nextCursor };
}
