import { z } from "zod";
import { calendarDay, id, time } from "./common.ts";
import { layerTokens } from "./prompt.ts";
import { usage } from "./turn.ts";

const count = z.int();
const forOperators = (text: string) => z.string().nullable().describe(`${text} Shown only to the admin.`);

export const loggedRequest = z
  .object({
    id,
    userId: z.string(),
    sessionId: id.nullable(),
    turnId: id.nullable(),
    step: count.nullable(),
    purpose: z.string().describe("`answer` for a step's own call."),
    model: z.string(),
    fallback: z.boolean().describe("The model stood in for the first choice."),
    running: z.boolean(),
    reason: z.string().nullable().describe("Null on success. `interrupted` after a steer, a cancel or a lost worker."),
    httpStatus: count.nullable().describe("Of a refusal."),
    error: forOperators("The provider's own words."),
    hint: forOperators("What to do about the reason."),
    retryAfterMs: count.nullable().describe("The wait that the provider stated."),
    usage: usage.nullable(),
    layers: layerTokens.nullable().describe("Estimated tokens, for a step's own request."),
    costUsd: z.number().nullable().describe("Null when the usage or the price is unknown."),
    deadlineMs: count.describe("The longest silence or, for a call that is not shown, the longest time."),
    firstOutputMs: count.nullable(),
    durationMs: count.nullable(),
    createdAt: time,
  })
  .meta({ id: "ModelRequest" });
export type LoggedRequest = z.infer<typeof loggedRequest>;

const dimension = z.enum(["day", "user", "model"]);

export const usageQuery = z.object({
  by: z
    .string()
    .default("day,user,model")
    .transform((text) => text.split(",").filter(Boolean))
    .pipe(z.array(dimension).max(3))
    .describe("What to group by: any of day, user and model, with commas. Empty gives one total."),
  from: calendarDay.optional().describe("The first day, in UTC."),
  to: calendarDay.optional().describe("The last day, in UTC."),
  model: z.string().optional(),
});
export type UsageQuery = z.output<typeof usageQuery>;

export const usageTotal = z
  .object({
    day: z.iso.date().nullable(),
    userId: z.string().nullable(),
    model: z.string().nullable(),
    requests: count,
    failures: count,
    fallbacks: count.describe("Requests that a fallback answered."),
    quotaWaits: count.describe("How often a turn was parked on quota."),
    inputTokens: count,
    outputTokens: count,
    cacheReadTokens: count,
    cacheWriteTokens: count,
    cacheHitRate: z.number().nullable().describe("The share of the input tokens that was read from a cache."),
    costUsd: z.number(),
  })
  .meta({ id: "UsageTotal" });
export type UsageTotal = z.infer<typeof usageTotal>;

export const cooldown = z
  .object({
    model: z.string(),
    state: z.enum(["cooling", "open"]).describe("`cooling`: not called. `open`: tried only after all the others."),
    until: time,
    reason: z.string(),
    hint: z.string().nullable(),
    failures: count.describe("In a row."),
  })
  .meta({ id: "Cooldown" });
export type Cooldown = z.infer<typeof cooldown>;

export const suspension = z
  .object({ userId: z.string(), note: z.string().nullable(), createdAt: time })
  .meta({ id: "Suspension" });
export type Suspension = z.infer<typeof suspension>;
