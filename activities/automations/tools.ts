import { hash } from "node:crypto";
import { z } from "zod";
import { asUuid } from "../../infra/digests.ts";
import { getAutomation, runOfTurn } from "../../infra/stores/automations.ts";
import { automationFields, type Automation, schedule } from "../../schema/automation.ts";
import { id } from "../../schema/common.ts";
import { notify } from "../delivery/notify.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";
import { inFamily } from "../tools/catalog/family.ts";
import { callerSettings, requireWithin } from "./caller.ts";
import { describeAutomation, listAutomations } from "./describe.ts";
import { changeAutomation, createAutomation, deleteAutomation } from "./manage.ts";
import { requestRun } from "./request-run.ts";
import { heldTo } from "./settings.ts";
import { vetSchedule } from "./timetable.ts";

const shortestIntervalMs = 60_000;

const brief = ({ id, name, prompt, schedule, paused, session, nextDueTimes }: Automation) => {
  return { id, name, prompt, schedule, paused, session, nextDueTimes: nextDueTimes.slice(0, 3) };
};

const { prompt, paused, overlap, catchUp } = automationFields.shape;
const choices = { name: z.string().max(200).optional(), overlap, catchUp };
const changing = { risk: "write", idempotent: true } as const;

const scheduleTask = defineBuiltIn({
  ...changing,
  name: "schedule_task",
  description:
    "Schedules a prompt to be run later, once or repeatedly, for reminders and regular checks. Each run's answer is delivered to the user. Write the prompt so that it stands alone. Use current_time to work out a time.",
  input: z.object({
    prompt: prompt.unwrap(),
    schedule,
    session: z.enum(["fresh", "current"]).default("fresh").describe("Whether each run starts afresh or goes on here."),
    ...choices,
  }),
  async execute({ session, ...fields }, context, backend) {
    const { userId, sessionId, idempotencyKey } = context;
    vetSchedule(fields.schedule, shortestIntervalMs);
    const created = await createAutomation(backend, {
      ...fields,
      id: asUuid(hash("md5", idempotencyKey)),
      userId,
      madeIn: sessionId,
      settings: await callerSettings(backend, context),
      ...(session === "current" ? { session: "continuing", sessionId } : { session, sessionId: null }),
    });
    return brief(describeAutomation(created));
  },
});

const listTasks = defineBuiltIn({
  name: "list_scheduled_tasks",
  description: "Lists the user's scheduled tasks with their next due times, newest first.",
  input: z.object({}),
  risk: "read",
  async execute(_input, context, backend) {
    await callerSettings(backend, context);
    return (await listAutomations(backend.db.sql, context.userId, { limit: 1000 })).items.map(brief);
  },
});

const updateTask = defineBuiltIn({
  ...changing,
  name: "update_scheduled_task",
  description: "Changes, pauses or resumes a scheduled task. Give only the fields that change.",
  input: z.object({ id, prompt, schedule: schedule.optional(), paused, ...choices }),
  async execute({ id, ...fields }, context, backend) {
    const caller = await callerSettings(backend, context);
    if (fields.schedule) vetSchedule(fields.schedule, shortestIntervalMs);
    const changed = await changeAutomation(backend, { id, userId: context.userId }, (before) => {
      if (!fields.paused || Object.keys(fields).length > 1) requireWithin(before, caller, context);
      if (fields.prompt === undefined) return fields;
      return { ...fields, madeIn: context.sessionId, settings: heldTo(before.settings, caller) };
    });
    return brief(describeAutomation(changed));
  },
});

const runTask = defineBuiltIn({
  ...changing,
  name: "run_scheduled_task",
  description: "Runs a scheduled task now, as well as at its due times. It does not wait for the answer.",
  input: z.object({ id }),
  async execute({ id }, context, backend) {
    const { sql } = backend.db;
    const caller = await callerSettings(backend, context);
    // A run that could start runs would never stop.
    if ((await runOfTurn(sql, context.turnId)).length > 0) throw new Error("A run cannot start another run.");
    const automation = await getAutomation(sql, context.userId, id);
    requireWithin(automation, caller, context);
    return requestRun(backend, automation, { trigger: "manual", key: context.idempotencyKey });
  },
});

const cancelTask = defineBuiltIn({
  ...changing,
  name: "cancel_scheduled_task",
  description: "Deletes a scheduled task.",
  input: z.object({ id }),
  async execute({ id }, context, backend) {
    await callerSettings(backend, context);
    await deleteAutomation(backend, context.userId, id, context.turnId);
    return "The task is deleted.";
  },
});

export const automationTools = inFamily(
  { name: "automations", summary: "Schedule reminders and recurring tasks, manage them, and notify the user" },
  [scheduleTask, listTasks, updateTask, runTask, cancelTask, notify],
);
