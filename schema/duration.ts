import { z } from "zod";

const unitMs = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const pattern = /^(\d{1,9}(?:\.\d+)?)(ms|s|m|h|d)$/;
const error = 'Expected a duration such as "500ms", "30s", "10m", "2h" or "7d"';

/** Text such as "10m", parsed to milliseconds. */
export const duration = z
  .string({ error })
  .regex(pattern, { error })
  .transform((text) => {
    const [, amount, unit] = pattern.exec(text)!;
    return Math.round(Number(amount) * unitMs[unit as keyof typeof unitMs]);
  });
