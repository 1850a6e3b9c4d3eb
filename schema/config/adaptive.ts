import { z } from "zod";
import { durationUpTo } from "./fields.ts";

const mode = z.enum(["off", "shadow", "apply"]);

const settings = z.strictObject({
  mode,
  /** How long a failure is held against a model. */
  window: durationUpTo("30d").prefault("30m"),
  /** Whether the coding profile is picked for work on code. */
  profiles: z.boolean().default(true),
});

/** A mode, or a mode with settings. */
export const adaptive = z
  .preprocess(
    (given: z.input<typeof mode | typeof settings>) => (typeof given === "string" ? { mode: given } : given),
    settings,
  )
  .prefault("off");
