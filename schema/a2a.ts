// The requests of A2A 1.0, in the JSON form of its JSON-RPC binding.
import { z } from "zod";
import { id, instant, wholeNumber } from "./common.ts";

/** Protobuf's JSON may write a field that is not set as an empty string. */
const unlessEmpty = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => value || undefined, schema.optional());

export const rpcRequest = z.object({
  jsonrpc: z.literal("2.0"),
  id: z.union([z.string(), z.number()]),
  method: z.string(),
  params: z.unknown().default({}),
});

const part = z.object({
  text: z.string().optional(),
  raw: z.string().optional(),
  url: z.string().optional(),
  data: z.unknown().optional(),
  filename: z.string().optional(),
  mediaType: z.string().optional(),
});
export type A2aPart = z.output<typeof part>;

export const sendParams = z.object({
  message: z.object({
    messageId: z.string().min(1),
    contextId: unlessEmpty(id),
    taskId: unlessEmpty(z.string()),
    role: z.literal("ROLE_USER"),
    parts: z.array(part).min(1).max(1000),
    referenceTaskIds: z.array(z.string()).max(100).optional(),
  }),
  configuration: z
    .object({
      acceptedOutputModes: z.array(z.string()).optional(),
      taskPushNotificationConfig: z.unknown().optional(),
      returnImmediately: z.boolean().optional(),
    })
    .default({}),
});
export type SendParams = z.output<typeof sendParams>;

export const taskParams = z.object({ id: z.string() });

export const listParams = z.object({
  contextId: unlessEmpty(id),
  status: unlessEmpty(z.string().regex(/^TASK_STATE_[A-Z_]+$/, "Expected a state such as TASK_STATE_WORKING")),
  pageSize: z.int().min(1).max(100).default(50),
  pageToken: unlessEmpty(wholeNumber("Expected the nextPageToken of an earlier page")),
  statusTimestampAfter: unlessEmpty(instant),
  includeArtifacts: z.boolean().default(false),
});
