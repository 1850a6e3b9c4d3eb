import type { Ended, StepFinished } from "../../schema/workflow.ts";
import { bookkeeping, calls, untilSeenThrough } from "../activities.ts";
import { askMembers } from "./ask-members.ts";
import { constraints, decide, type StepRecord } from "./model-policy.ts";
import type { TurnRun } from "./turn-run.ts";

/**
 * Gets the current step its answer, with one activity for each attempt. Gives nothing after a wait for quota: the
 * step then starts afresh, so that a turn can continue as new however often it waits.
 */
export async function callModel(run: TurnRun): Promise<StepFinished | Ended | undefined> {
  let record: StepRecord | undefined;
  let drafted: true | undefined;
  for (let now = Date.now(); ;) {
    const summary = (run.doing = run.model);
    const ref = { ...run.ref, step: run.step, model: run.model, drafted, ...(record && constraints(record, now)) };
    run.woken = false;
    const outcome = await untilSeenThrough(() => calls.callModel.executeWithOptions({ summary }, [ref]));
    if (outcome.kind === "lost") return run.giveUp();
    if (outcome.kind === "needs_drafts") {
      await askMembers(run, outcome);
      drafted = true;
      continue;
    }
    if (outcome.kind === "finished") run.model = outcome.model ?? run.model;
    if (outcome.kind !== "failed") {
      run.stalledSince = undefined;
      return outcome;
    }

    now = Date.now();
    record ??= { since: (run.stalledSince ??= now), troubles: [] };
    const [decision, noted] = decide(record, outcome, { now, random: Math.random() });
    record = noted;
    if (decision.action === "fail") {
      return (await bookkeeping.giveUpOnModels({ ...run.ref, reason: decision.reason })) as Ended;
    }
    run.model = decision.action === "try" ? decision.model : decision.wait.model;
    if (decision.action === "try") continue;

    await bookkeeping.waitForModel({ ...run.ref, ...decision.wait });
    await run.park(decision.wait);
    if (decision.wait.waitingFor === "quota") return undefined;
    // A signal cuts the backoff short. A cooldown that still stands is found again by the activity.
    now = Math.max(Date.now(), decision.wait.until);
  }
}
