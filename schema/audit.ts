import { z } from "zod";
import { id, jsonObject, time } from "./common.ts";

export const auditEntry = z
  .object({
    userId: z.string(),
    sessionId: id.nullable().describe("Null, like `input` and `reason`, once the session is deleted."),
    turnId: id.nullable(),
    callId: z.string().nullable(),
    approvalId: id.nullable(),
    name: z.string().describe("The tool, or the setting that was changed."),
    input: jsonObject.nullable(),
    fingerprint: z.string().nullable().describe("A hash of the tool's name and the input that was decided on."),
    decision: z.enum(["allowed", "denied", "asked", "expired", "withdrawn", "changed"]),
    source: z.enum(["mode", "rule", "check", "remembered", "auto_review", "full_access", "user", "admin", "link"]),
    decidedBy: z.string().nullable().describe("The user whose key or link was used."),
    reason: z.string().nullable(),
    createdAt: time,
  })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.infer<typeof auditEntry>;
