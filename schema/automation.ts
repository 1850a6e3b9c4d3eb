import { z } from "zod";
import { id, time } from "./common.ts";
import { permissionMode, reviewer } from "./config/permissions.ts";
import { duration } from "./duration.ts";
import { newSessionFields, type NewSessionFields } from "./session.ts";

/** One object and no union, so that an error names its field and every provider takes it as a tool's input. */
export const schedule = z
  .strictObject({
    cron: z.string().trim().max(200).describe("Five fields: minute, hour, day of month, month, day of week."),
    timeZone: z.string().max(64).describe('For cron: an IANA name such as "Europe/Berlin". Default: UTC.'),
    every: duration.in.describe('An interval such as "10m", "2h" or "7d", counted from now.'),
    at: z.iso
      .datetime({ offset: true, error: 'Expected a time with its offset, such as "2030-01-31T09:00:00+01:00"' })
      .describe("One time, with its offset."),
  })
  .partial()
  .refine(
    ({ cron, every, at }) => [cron, every, at].filter((each) => each !== undefined).length === 1,
    "Give exactly one of cron, every and at",
  )
  .refine(({ cron, timeZone }) => timeZone === undefined || cron !== undefined, {
    path: ["timeZone"],
    error: "Only cron takes a time zone",
  });
export type Schedule = z.infer<typeof schedule>;

const fields = {
  name: z.string().max(200).nullable(),
  prompt: z.string().max(100_000).regex(/\S/, "Must not be empty"),
  schedule: schedule.nullable(),
  paused: z.boolean(),
  overlap: z.enum(["skip", "queue", "allow"]).describe("When a run comes due while another has not ended."),
  catchUp: z.enum(["latest", "all", "none"]).describe("Which of the due times that passed in downtime are run."),
  notify: z.boolean().describe("Whether a run's answer goes to the inbox."),
};
export const automationFields = z.strictObject(fields).partial();
export type AutomationFields = z.infer<typeof automationFields>;

const sessionKind = z.enum(["fresh", "continuing"]).describe("A new session for each run, or one for all.");

export const automationChanges = automationFields.extend(newSessionFields.omit({ title: true, planMode: true }).shape);

export const newAutomation = automationChanges.extend({
  prompt: fields.prompt,
  schedule: fields.schedule.describe("Null for an automation that runs only by hand or by its incoming webhook."),
  session: sessionKind.optional(),
  sessionId: id.optional().describe("A session of yours to continue."),
});

/** What an automation's new sessions are made with. */
export type RunSettings = NewSessionFields & { denied?: string[]; isPublic?: boolean };

export const automation = z
  .object({
    id,
    ...fields,
    nextDueTimes: z.array(time).describe("The next five."),
    session: sessionKind,
    sessionId: id.nullable(),
    madeIn: id.nullable().describe("The session whose agent wrote the prompt."),
    agent: z.string(),
    model: z.string().nullable(),
    permissionMode,
    reviewer,
    hasWebhook: z.boolean(),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: "Automation" });
export type Automation = z.infer<typeof automation>;

export const automationRun = z
  .object({
    id,
    trigger: z.enum(["schedule", "manual", "webhook"]),
    dueAt: time,
    status: z.enum(["queued", "running", "waiting", "completed", "failed", "cancelled", "skipped", "missed"]),
    reason: z.string().nullable(),
    silent: z.boolean().describe("It had nothing to say, and delivered nothing."),
    turnId: id.nullable(),
    sessionId: id.nullable(),
    endedAt: time.nullable(),
  })
  .meta({ id: "AutomationRun" });
export type AutomationRun = z.infer<typeof automationRun>;
