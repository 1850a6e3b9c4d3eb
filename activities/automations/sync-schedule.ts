import { ScheduleAlreadyRunning, ScheduleNotFoundError } from "@temporalio/client";
import type { AutomationRow } from "../../infra/stores/automations.ts";
import { withDeadline } from "../../infra/temporal/dispatcher.ts";
import { backgroundOptions, type Services } from "../../infra/temporal/start-background.ts";
import { type AutomationRef, automationTemporalId } from "../../schema/background.ts";
import { timetable } from "./timetable.ts";

export const firingOptions = (services: Services, { id, userId }: AutomationRow) =>
  backgroundOptions(services, userId, automationTemporalId(id), { automationId: id } satisfies AutomationRef);

export const deleteSchedule = ({ link }: Services, automationId: string): Promise<void> =>
  withDeadline(link, (client) => client.schedule.getHandle(automationTemporalId(automationId)).delete()).catch(
    (error) => {
      if (!(error instanceof ScheduleNotFoundError)) throw error;
    },
  );

/** Makes Temporal's schedule what the row says, whatever it was. */
export async function syncSchedule(services: Services, automation: AutomationRow): Promise<void> {
  const { id, schedule, scheduledAt, paused, nextDueAt, deleted } = automation;
  if (deleted || !schedule || !(paused || nextDueAt)) return deleteSchedule(services, id);
  const scheduleId = automationTemporalId(id);
  const wanted = {
    spec: timetable(schedule, scheduledAt).spec(),
    action: { type: "startWorkflow", workflowType: "automation", ...firingOptions(services, automation) },
    // One firing deals with all due times so far. The automation's own choices are applied there, and recorded.
    policies: { overlap: "BUFFER_ONE", catchupWindow: "10s" },
    state: { paused },
  } as const;
  await withDeadline(services.link, (client) =>
    client.schedule.create({ scheduleId, ...wanted }).catch((error) => {
      if (!(error instanceof ScheduleAlreadyRunning)) throw error;
      return client.schedule.getHandle(scheduleId).update(() => wanted);
    }),
  );
}
