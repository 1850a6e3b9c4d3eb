import { z } from "zod";
import { duration } from "../duration.ts";
import { durationUpTo } from "./fields.ts";

export const learning = z
  .strictObject({
    upkeep: z.boolean().default(true),
    pause: duration.prefault("2m"),
    curator: z.boolean().default(true),
    noteLifetime: durationUpTo().prefault("1d"),
  })
  .prefault({});
