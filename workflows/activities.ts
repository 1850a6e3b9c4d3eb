import { ActivityFailure, proxyActivities, proxyLocalActivities, sleep, TimeoutFailure } from "@temporalio/workflow";
import type { Activities } from "../activities/index.ts";
import type { Spawned, Superseded } from "../schema/workflow.ts";
import { bookkeepingOptions, callOptions, localCallOptions, maxLostAttempts } from "../temporal.config.ts";
import { startBatches } from "./batch/links.ts";

export const calls = proxyActivities<Activities>(callOptions);
export const localCalls = proxyLocalActivities<Activities>(localCallOptions);
export const bookkeeping = proxyActivities<Activities>(bookkeepingOptions);

/**
 * Repeats a model or tool call until one attempt sees it through. The journal decides what a repeat may do.
 * A worker that died is replaced at once: an eager activity then goes to the worker that is known to be alive.
 */
export async function untilSeenThrough<Outcome extends { kind: string }>(
  attempt: (number: number) => Promise<Outcome | Superseded>,
): Promise<Outcome | { kind: "lost" }> {
  for (let number = 1, lost = 0; lost < maxLostAttempts; number++) {
    try {
      const outcome = await attempt(number);
      const { batches } = outcome as Spawned;
      if (batches) await startBatches(batches);
      if (outcome.kind !== "superseded") return outcome as Outcome;
      if (number > 1) await sleep(Math.min(100 * 2 ** number, 10_000));
    } catch (error) {
      if (!(error instanceof ActivityFailure)) throw error;
      lost++;
      if (!(error.cause instanceof TimeoutFailure)) await sleep(200 * lost);
    }
  }
  return { kind: "lost" };
}
