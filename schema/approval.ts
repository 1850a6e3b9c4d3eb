import { z } from "zod";
import { id, jsonObject, time } from "./common.ts";

export const approvalStatus = z.enum(["pending", "allowed", "denied", "expired", "withdrawn"]);

export const approvalKind = z
  .enum(["tool", "plan", "question", "client_tool"])
  .describe("`tool` and `plan` take a decision. `question` and `client_tool` take an answer.");
export type ApprovalKind = z.infer<typeof approvalKind>;

export const takesAnswer = (kind: ApprovalKind): boolean => kind === "question" || kind === "client_tool";

export const approvalCause = z.enum(["dangerous", "destructive", "rule", "input", "admin", "repeats_unknown"]);
export type ApprovalCause = z.infer<typeof approvalCause>;

/** What both the approval and the event that announces it say. */
export const approvalRequest = z.object({
  kind: approvalKind,
  approver: z.enum(["user", "admin"]),
  cause: approvalCause.nullable().describe("Why a `tool` needs approval."),
  detail: z.string().nullable().describe("The cause, in words."),
  remembers: z.string().nullable().describe("What `remember` would cover. Null if it would do nothing."),
});
export type ApprovalRequest = z.infer<typeof approvalRequest>;

export const approval = z
  .object({
    id,
    sessionId: id,
    turnId: id,
    userId: z.string(),
    callId: z.string(),
    name: z.string(),
    input: jsonObject,
    ...approvalRequest.shape,
    status: approvalStatus,
    decidedBy: z.string().nullable(),
    editedInput: jsonObject.nullable(),
    reason: z.string().nullable(),
    createdAt: time,
    expiresAt: time,
  })
  .meta({ id: "Approval" });
export type Approval = z.infer<typeof approval>;

export const approvalAnswer = z
  .strictObject({
    decision: z.enum(["allow", "deny"]).describe("May be left out beside `answer`."),
    input: jsonObject.describe("With `allow`: replaces the call's input."),
    reason: z.string().max(4000).describe("With `deny`, the model reads it."),
    remember: z.boolean().describe("Gives the same decision for the rest of the session."),
    answer: z.unknown().describe("Text or a list of choices for a question. Text or JSON for a client tool."),
    isError: z.boolean().describe("The client tool failed, and `answer` says how."),
  })
  .partial()
  .refine(({ decision, input, answer }) => decision !== "deny" || (input === undefined && answer === undefined), {
    path: ["decision"],
    error: "A denial takes no input and no answer",
  });
export type ApprovalAnswer = z.infer<typeof approvalAnswer>;

export const approvalLink = z.object({ token: z.string(), url: z.string(), expiresAt: time });
