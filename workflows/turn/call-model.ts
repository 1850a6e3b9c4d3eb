import type { Ended, StepFinished } from "../../schema/workflow.ts";
import { bookkeeping, calls, untilSeenThrough } from "../activities.ts";
import type { TurnRun } from "./turn-run.ts";

const longestRetryAfterMs = 15 * 60_000;

/** Gets the current step its answer, with one activity for each attempt. */
export async function callModel(run: TurnRun): Promise<StepFinished | Ended> {
  for (let attempt = 1; ; attempt++) {
    const summary = (run.doing = run.model);
    run.woken = false;
    const outcome = await untilSeenThrough(() =>
      calls.callModel.executeWithOptions({ summary }, [{ ...run.ref, step: run.step }]),
    );
    if (outcome.kind === "lost") return run.giveUp();
    if (outcome.kind === "finished") run.model = outcome.model ?? run.model;
    if (outcome.kind !== "failed") return outcome;

    const { reason, retryable, retryAfterMs = 0, maxAttempts, baseDelayMs } = outcome;
    if (!retryable || attempt >= maxAttempts || retryAfterMs > longestRetryAfterMs) return run.fail(reason);
    const backoffMs = baseDelayMs * 2 ** (attempt - 1) * (1 + Math.random() / 2);
    const wait = { waitingFor: "retry", until: Math.round(Date.now() + Math.max(backoffMs, retryAfterMs)) } as const;
    await bookkeeping.pauseTurn({ ...run.ref, ...wait });
    await run.park(wait);
  }
}
