import { z } from "zod";
import { time } from "./common.ts";
import { turn, waitingFor } from "./turn.ts";

export const turnSummary = turn
  .pick({ id: true, sessionId: true, agent: true, status: true, waitingFor: true, error: true, usage: true })
  .extend({
    title: z.string().nullable().describe("Its session's."),
    isTask: z.boolean(),
    isAutomationRun: z.boolean(),
    input: z.string().describe("The first 200 characters of its message, or of its task."),
    costUsd: z.number().nullable().describe("Null when no request's cost is known."),
    createdAt: time,
    startedAt: time.nullable(),
    endedAt: time.nullable(),
  })
  .meta({ id: "TurnSummary" });
export type TurnSummary = z.infer<typeof turnSummary>;

export const turnWait = z.object({ waitingFor, startedAt: time, until: time, endedAt: time.nullable() });
export type TurnWait = z.infer<typeof turnWait>;
