import { ApplicationFailure, CancellationScope, continueAsNew, workflowInfo } from "@temporalio/workflow";
import type { EndStatus } from "../../schema/turn.ts";
import type { Ended, TurnInput } from "../../schema/workflow.ts";
import { maxHistoryLength } from "../../temporal.config.ts";
import { reportWhenAsked } from "../batch/links.ts";
import { callModel } from "./call-model.ts";
import { runCalls } from "./run-calls.ts";
import { TurnRun } from "./turn-run.ts";

/** Gives nothing when the history has grown long, and the turn should go on in a new run. */
async function loop(run: TurnRun): Promise<Ended | undefined> {
  while (workflowInfo().historyLength < maxHistoryLength && !workflowInfo().continueAsNewSuggested) {
    const step = await callModel(run); // Takes up waiting steers, and ends the turn if nothing is left to do.
    if (!step) continue; // It has waited for quota, and the step starts afresh.
    if (step.kind === "ended") return step;
    const ended = await runCalls(run, step); // Waits for approvals, then runs reads side by side and the rest in order.
    if (ended) return ended;
    run.step++;
  }
  return undefined;
}

export async function turn(input: TurnInput): Promise<EndStatus> {
  const run = new TurnRun(input);
  const reportToBatch = reportWhenAsked();
  // Cancelling the workflow cancels the turn's row, and the loop then sees that like any other cancel.
  const ended = await CancellationScope.nonCancellable(() => run.whileServingOperators(() => loop(run)));
  if (!ended) return continueAsNew<typeof turn>(run.carriedOver());
  await reportToBatch();
  if (ended.status === "failed")
    throw ApplicationFailure.nonRetryable(`The turn failed: ${ended.reason}`, ended.reason);
  return ended.status;
}
