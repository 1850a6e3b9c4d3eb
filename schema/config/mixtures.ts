import { z } from "zod";
import { duration } from "../duration.ts";

/** A mixture is chosen like a model, as `mixture/NAME`. */
export const mixtureProvider = "mixture";

export const mixtureOf = (modelRef: z.ZodString) => {
  const model = modelRef.refine((ref) => !ref.startsWith(`${mixtureProvider}/`), "Name a model, and not a mixture");
  return z.strictObject({
    members: z.array(model).min(1).max(16),
    /** The model that answers. */
    model,
    timeout: duration.refine((ms) => ms > 0 && ms <= 86_400_000, "Must be above 0 and at most 24h").prefault("2m"),
  });
};
