import { z } from "zod";
import { time, userId } from "./common.ts";
import { durationUpTo } from "./config/fields.ts";

export const tokenRequest = z.strictObject({
  userId: userId.optional().describe("The caller's user unless given. Only the admin key can name another."),
  agent: z.string().max(64),
  expiresIn: durationUpTo("24h").prefault("15m"),
  toolData: z.boolean().default(false).describe("It sees tool calls, their results and the model's reasoning."),
  approve: z.boolean().default(false).describe("It sees and decides the approvals that its user could."),
});

/** What a token was issued to do. */
export type Grant = Pick<z.output<typeof tokenRequest>, "agent" | "toolData" | "approve">;

export const issuedToken = z.object({
  token: z.string(),
  userId: z.string(),
  agent: z.string(),
  toolData: z.boolean(),
  approve: z.boolean(),
  expiresAt: time,
});
