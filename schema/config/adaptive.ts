import { z } from "zod";
import { duration } from "../duration.ts";

const mode = z.enum(["off", "shadow", "apply"]);

const settings = z.strictObject({
  mode,
  /** How long a failure is held against a model. */
  window: duration.refine((ms) => ms > 0 && ms <= 30 * 86_400_000, "Must be above 0 and at most 30d").prefault("30m"),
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
