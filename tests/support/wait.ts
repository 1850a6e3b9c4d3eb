import { setTimeout as sleep } from "node:timers/promises";

/** Resolves with the first truthy value that `check` gives. A throw counts as not yet. */
export async function eventually(check, what = String(check), timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (let last; ; await sleep(20)) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      last = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`, { cause: last });
  }
}

/** Holds a mock model or tool at one point: it calls `pass`, and the test awaits `reached` and calls `open`. */
export function gate() {
  const [reached, opened] = [Promise.withResolvers(), Promise.withResolvers()];
  return { reached: reached.promise, open: opened.resolve, pass: () => (reached.resolve(), opened.promise) };
}

export const never = () => new Promise(() => {});
