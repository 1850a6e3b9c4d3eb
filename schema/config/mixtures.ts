import { z } from "zod";
import { durationUpTo, modelRef } from "./fields.ts";

/** A mixture is chosen like a model, as `mixture/NAME`. */
export const mixtureProvider = "mixture";

const model = modelRef.refine((ref) => !ref.startsWith(`${mixtureProvider}/`), "Name a model, and not a mixture");

export const mixture = z.strictObject({
  members: z.array(model).min(1).max(16),
  /** The model that answers. */
  model,
  timeout: durationUpTo("24h").prefault("2m"),
});
