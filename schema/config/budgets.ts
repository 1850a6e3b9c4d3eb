import { z } from "zod";
import { userId } from "../common.ts";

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
