import { setTimeout as sleep } from "node:timers/promises";
import { log } from "./log.ts";

/** Runs a job again and again, with a pause between runs, until the returned function is called. */
export function repeat(name: string, pauseMs: number, job: () => Promise<unknown>): () => Promise<void> {
  const stopping = new AbortController();
  const running = (async () => {
    let failing = false;
    while (!stopping.signal.aborted) {
      try {
        await job();
        failing = false;
      } catch (error) {
        if (!failing) log.warn({ err: error }, `${name} failed, and will keep trying`);
        failing = true;
      }
      await sleep(pauseMs, undefined, { signal: stopping.signal }).catch(() => {});
    }
  })();
  return () => (stopping.abort(), running);
}

/**
 * Returns a function that asks for `drain` to run soon. Runs never overlap, and requests made
 * during one share the next. `drain` must not throw.
 */
export function coalesce(drain: () => Promise<void>): () => void {
  let state: "idle" | "running" | "wanted" = "idle";
  async function run() {
    state = "running";
    await drain();
    if (state === "running") state = "idle";
    else setImmediate(run);
  }
  return () => {
    if (state === "idle") setImmediate(run);
    state = "wanted";
  };
}
