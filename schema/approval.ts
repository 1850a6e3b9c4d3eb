import { z } from "zod";
import { id, jsonObject, time } from "./common.ts";

export const approvalStatus = z.enum(["pending", "allowed", "denied", "expired", "withdrawn"]);

export const approval = z
  .object({
    id,
    sessionId: id,
    turnId: id,
    userId: z.string(),
    callId: z.string(),
    name: z.string(),
    input: jsonObject,
    cause: z.enum(["dangerous", "repeats_unknown"]).describe("Why the call needs approval."),
    status: approvalStatus,
    decidedBy: z.string().nullable(),
    createdAt: time,
    expiresAt: time,
  })
  .meta({ id: "Approval" });
export type Approval = z.infer<typeof approval>;

export const approvalAnswer = z.strictObject({ decision: z.enum(["allow", "deny"]) });
export type ApprovalAnswer = z.infer<typeof approvalAnswer>;
