import { z } from "zod";

export const waitQuery = z.object({
  wait: z.coerce.number("Expected a number of seconds from 0 to 3600").min(0).max(3600).optional(),
});

/** A signal that aborts with the call's, or when the time is up. Disposing of it clears the timer. */
export function waitAtMost(seconds: number, signal: AbortSignal): { signal: AbortSignal } & Disposable {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), seconds * 1000);
  return { signal: AbortSignal.any([signal, timeout.signal]), [Symbol.dispose]: () => clearTimeout(timer) };
}
