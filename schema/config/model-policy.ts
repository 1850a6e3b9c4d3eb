import { z } from "zod";
import { userId } from "../common.ts";
import { duration } from "../duration.ts";
import { contextMode } from "./context.ts";
import { reasoningEffort } from "./providers.ts";

const count = z.int().positive();
const deadline = duration.refine((ms) => ms > 0 && ms <= 86_400_000, "Must be above 0 and at most 24h");

/** The part of `limits` that governs model calls. */
export const modelLimits = {
  modelAttempts: count.default(4),
  modelRetryDelay: duration.prefault("500ms"),
  modelIdleTimeout: deadline.prefault("75s"),
  modelCallTimeout: deadline.prefault("5m"),
  modelStreamTimeout: deadline.prefault("30m"),
  maxAnswerChars: count.default(1_000_000),
  quotaCooldown: deadline.prefault("15m"),
  breakerFailures: count.default(5),
  breakerCooldown: deadline.prefault("30s"),
};

/** What an agent sets for whichever model answers. */
export const agentModelSettings = {
  reasoningEffort: reasoningEffort.optional(),
  temperature: z.number().min(0).max(2).optional(),
  maxOutputTokens: count.optional(),
  maxWait: duration.optional(),
  contextMode: contextMode.optional(),
};

const budget = z.strictObject({ tokens: z.int().nonnegative().optional(), usd: z.number().nonnegative().optional() });
export type Budget = z.output<typeof budget>;

export const budgets = z
  .strictObject({
    turn: budget.optional(),
    userPerDay: budget.optional(),
    users: z.record(userId, budget).default({}),
    instance: budget.extend({ per: z.enum(["day", "month", "ever"]).default("day") }).optional(),
  })
  .prefault({});
export type Budgets = z.output<typeof budgets>;
