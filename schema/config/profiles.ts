import { z } from "zod";
import { count } from "./fields.ts";

export const profileName = z.enum(["assistant", "coding"]);
export type ProfileName = z.infer<typeof profileName>;

const profile = z.strictObject({
  instructions: z.string().optional(),
  /** In view from the start. */
  tools: z.array(z.string()).optional(),
  maxSteps: count.optional(),
});

/** Each field replaces the built-in profile's. */
export const profiles = z.partialRecord(profileName, profile).default({});
