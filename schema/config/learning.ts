import { z } from "zod";
import { duration } from "../duration.ts";

export const learning = z
  .strictObject({
    upkeep: z.boolean().default(true),
    pause: duration.prefault("2m"),
    curator: z.boolean().default(true),
    noteLifetime: duration.prefault("1d"),
  })
  .prefault({});

/** Both are on unless false. */
export const agentLearning = { recall: z.boolean().optional(), learning: z.boolean().optional() };
