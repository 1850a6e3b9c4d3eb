import { z } from "zod";
import { duration } from "../duration.ts";
import { count, durationUpTo } from "./fields.ts";

const deadline = durationUpTo("24h");
export const taskTimeout = durationUpTo("30d");

export const limits = z
  .strictObject({
    maxSteps: count.default(50),
    maxRepeatedSteps: count.default(3),
    maxToolOutputChars: z.int().min(1000).default(30_000),
    maxQueuedMessages: count.default(100),
    maxBodyBytes: count.default(16 * 1024 * 1024),
    requestsPerMinute: count.default(12_000),
    approvalTimeout: durationUpTo().prefault("1d"),
    eventRetention: durationUpTo().prefault("30d"),

    modelAttempts: count.default(4),
    modelRetryDelay: duration.prefault("500ms"),
    modelIdleTimeout: deadline.prefault("75s"),
    modelCallTimeout: deadline.prefault("5m"),
    modelStreamTimeout: deadline.prefault("30m"),
    maxAnswerChars: count.default(1_000_000),
    quotaCooldown: deadline.prefault("15m"),
    breakerFailures: count.default(5),
    breakerCooldown: deadline.prefault("30s"),

    batchConcurrency: count.max(1000).default(8),
    userTaskConcurrency: count.max(100_000).default(32),
    maxOpenBatches: count.max(100_000).default(200),
    maxCallbackChain: count.max(100).default(5),
    taskTimeout: taskTimeout.prefault("3d"),
  })
  .prefault({});
export type Limits = z.output<typeof limits>;
