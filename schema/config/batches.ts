import { z } from "zod";
import { duration } from "../duration.ts";

const count = z.int().positive();

export const taskTimeout = duration.refine((ms) => ms > 0 && ms <= 30 * 86_400_000, "Must be above 0 and at most 30d");

/** Fields of `limits`. */
export const batchLimits = {
  batchConcurrency: count.max(1000).default(8),
  userTaskConcurrency: count.max(100_000).default(32),
  maxOpenBatches: count.max(100_000).default(200),
  maxCallbackChain: count.max(100).default(5),
  taskTimeout: taskTimeout.prefault("3d"),
};
