// The kinds of value that several parts of the config take.
import { z } from "zod";
import { duration } from "../duration.ts";

export const count = z.int().positive();

export const httpUrl = z.url({ protocol: /^https?$/ });

/** Of a provider, a mixture, an agent or a tool. */
export const name = z
  .string()
  .regex(/^[a-zA-Z_][\w-]{0,63}$/, "Use up to 64 letters, digits, _ or -, and no digit first");

export const modelRef = z
  .string()
  .max(256)
  .regex(/^[^/]+\/.+$/, 'Expected "provider/model"');

export const risk = z.enum(["read", "write", "dangerous"]);
export type Risk = z.infer<typeof risk>;

/** A duration that is not zero. Without a bound, a time that far off would not fit in a Date or in Postgres. */
export function durationUpTo(longest = "36500d") {
  const maxMs = duration.parse(longest);
  return duration.refine((ms) => ms > 0 && ms <= maxMs, `Must be above 0 and at most ${longest}`);
}
