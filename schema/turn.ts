import { z } from "zod";
import { id, jsonObject, time } from "./common.ts";
import { risk } from "./config.ts";
import { callResultStatus } from "./message.ts";

export const usage = z
  .object({
    inputTokens: z.number().describe("Includes cache reads and writes."),
    outputTokens: z.number().describe("Includes reasoning."),
    cacheReadTokens: z.number().nullable(),
    cacheWriteTokens: z.number().nullable(),
    reasoningTokens: z.number().nullable(),
  })
  .meta({ id: "Usage" });
export type Usage = z.infer<typeof usage>;

export const endStatus = z.enum(["completed", "failed", "cancelled"]);
export type EndStatus = z.infer<typeof endStatus>;

export const turnStatus = z.enum(["queued", "running", "waiting", ...endStatus.options]);
export type TurnStatus = z.infer<typeof turnStatus>;

export const hasEnded = (status: TurnStatus): status is EndStatus =>
  endStatus.options.some((ended) => ended === status);

export const waitingFor = z.enum(["approval", "answer", "quota", "retry"]);
export type WaitingFor = z.infer<typeof waitingFor>;

export const turnError = z.object({ reason: z.string(), message: z.string() });
export type TurnError = z.infer<typeof turnError>;

export const turn = z
  .object({
    id,
    sessionId: id,
    userId: z.string(),
    agent: z.string(),
    status: turnStatus,
    waitingFor: waitingFor.nullable(),
    until: time.nullable().describe("When the wait ends at the latest."),
    waitMessage: z.string().nullable().describe("For people, in the session's locale, while it waits for a model."),
    text: z.string().describe("The text of its finished steps, joined with nothing between them."),
    output: z
      .unknown()
      .describe("The value that the message's outputSchema asked for, once completed. Otherwise null."),
    error: turnError.nullable(),
    usage: usage.nullable().describe("Null when no provider reported any."),
    resumes: id.nullable().describe("The failed turn that this one carries on."),
    workflowId: z.string(),
    temporalUrl: z.string().nullable().describe("The workflow in Temporal UI."),
    createdAt: time,
    startedAt: time.nullable(),
    endedAt: time.nullable(),
  })
  .meta({ id: "Turn" });
export type Turn = z.infer<typeof turn>;

export const toolCall = z
  .object({
    id: z.string(),
    sessionId: id,
    turnId: id,
    userId: z.string(),
    step: z.int(),
    name: z.string(),
    input: jsonObject,
    risk,
    idempotent: z.boolean(),
    status: z.enum(["pending", "running", ...callResultStatus.options]),
    output: z.string().nullable().describe("What the model was shown."),
    blobId: id.nullable().describe("The whole output, when the model was shown a shortened one."),
    createdAt: time,
    startedAt: time.nullable(),
    finishedAt: time.nullable(),
  })
  .meta({ id: "ToolCall" });
export type ToolCall = z.infer<typeof toolCall>;
