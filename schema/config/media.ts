import { z } from "zod";
import { duration } from "../duration.ts";
import { count, durationUpTo, modelRef } from "./fields.ts";

export const media = z
  .strictObject({
    imageModel: modelRef.optional(),
    videoModel: modelRef.optional(),
    /** US dollars for an image, or for a second of video or of a voice note, by model. */
    prices: z.record(modelRef, z.number().nonnegative()).default({}),
    concurrency: z.int().min(1).max(32).default(3),
    maxOpenJobs: count.default(10),
    pollEvery: duration.refine((ms) => ms >= 50, "Must be at least 50ms").prefault("10s"),
    videoTimeout: durationUpTo().prefault("1h"),
  })
  .prefault({});
