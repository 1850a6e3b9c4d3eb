import { z } from "zod";
import { batchKind, batchStatus, taskStatus } from "./batch.ts";
import { id } from "./common.ts";
import { turnError, waitingFor } from "./turn.ts";

const of = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), turnId: id.nullable(), sessionId: id, batchId: id, ...shape });

const task = { key: z.string(), agent: z.string() };

/** Set on the approval events that a parent's stream repeats from a task's. */
export const relayed = { batchId: id.optional(), key: z.string().optional() };

export const batchEvents = [
  of("batch.started", { kind: batchKind, tasks: z.array(z.object(task)) }),
  of("task.updated", {
    ...task,
    status: taskStatus,
    attempt: z.int(),
    taskSessionId: id.nullable(),
    taskTurnId: id.nullable(),
    error: turnError.nullable(),
  }),
  of("task.progress", {
    key: z.string(),
    tool: z.string().nullable(),
    waitingFor: waitingFor.nullable(),
    text: z.string().nullable(),
  }),
  of("batch.ended", { status: batchStatus, callbackTurnId: id.nullable() }),
] as const;
