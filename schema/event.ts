import { z } from "zod";
import { approvalRequest, approvalStatus } from "./approval.ts";
import { batchEvents, relayed } from "./batch-events.ts";
import { id, jsonObject } from "./common.ts";
import { filePart } from "./file.ts";
import { callResultStatus } from "./message.ts";
import { endStatus, turnError, usage, waitingFor } from "./turn.ts";

const of = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), turnId: id, sessionId: id, ...shape });

const call = { callId: z.string(), name: z.string() };

export const sessionEvent = z
  .discriminatedUnion("type", [
    of("turn.queued", { messageId: id.nullable() }),
    of("turn.started", {}),
    of("text.delta", { text: z.string() }),
    of("reasoning.delta", { text: z.string() }),
    of("step.finished", { step: z.int(), text: z.string(), model: z.string().nullable(), usage: usage.nullable() }),
    of("tool.started", { ...call, input: jsonObject }),
    of("tool.output", { ...call, text: z.string() }),
    of("tool.finished", {
      ...call,
      status: callResultStatus,
      output: z.string(),
      blobId: id.nullable(),
      files: z.array(filePart).nullable(),
    }),
    of("steer.applied", { messageId: id }),
    of("message.stored", { turnId: z.null(), messageId: id }),
    of("room.changed", { turnId: z.null() }),
    of("session.restored", { turnId: z.null() }),
    of("session.rewound", { turnId: z.null(), headId: id.nullable(), undo: z.boolean() }),
    of("approval.requested", { approvalId: id, ...call, input: jsonObject, ...approvalRequest.shape, ...relayed }),
    of("approval.resolved", { approvalId: id, status: approvalStatus, ...relayed }),
    of("turn.waiting", { waitingFor, until: z.iso.datetime(), message: z.string().nullable() }),
    of("turn.ended", { status: endStatus, error: turnError.nullable(), usage: usage.nullable() }),
    ...batchEvents,
  ])
  .meta({ id: "Event" });
export type SessionEvent = z.infer<typeof sessionEvent>;
