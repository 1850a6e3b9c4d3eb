import type { CallOutcome, StepOutcome, StepRef, TurnInput, TurnRef } from "../../schema/workflow.ts";
import { workerOptions } from "../../temporal.config.ts";
import type { Dependencies } from "../dependencies.ts";
import { LongRunning } from "../long-running.ts";
import { runTool } from "../tools/run-tool.ts";
import { callModel } from "./call-model.ts";

/** With more under way there is no idle time to win back. Early work counts while it waits for its activity. */
const mostUnderWay = 8;

/** How far a turn may get ahead of its history. */
const mostStepsAhead = 4;

/** A first step begins early whenever its activity will find a slot, since a user is waiting for its text. */
const slots = workerOptions.maxConcurrentActivityTaskExecutions;

const goesOn = (outcome: CallOutcome | undefined) => outcome?.kind === "proceed" && !outcome.batches;

/**
 * The turn's model and tool activities. Where the workflow has no choice about what comes next, that work begins
 * while Temporal is still recording what came before, and its activity then joins it.
 * `isAlone` says that every activity comes to this worker: any other would cut the early work off.
 */
export function turnActivities(deps: Dependencies, isAlone: () => boolean) {
  const steps = new LongRunning(
    ({ turnId, step }: StepRef) => `${turnId}/${step}`,
    (ref, attempt) => callModel(deps, ref, attempt),
  );
  const calls = new LongRunning(
    ({ callId }: TurnRef & { callId: string }) => callId,
    (ref, attempt) => runTool(deps, ref, attempt),
  );
  const mayBegin = (more: number, most = mostUnderWay) => isAlone() && steps.size + calls.size + more <= most;

  async function readAndGoOn(
    { sessionId, turnId, step }: StepRef,
    outcome: StepOutcome | undefined,
    ahead = 0,
  ): Promise<void> {
    if (ahead === mostStepsAhead || outcome?.kind !== "finished" || outcome.wait || !outcome.model) return;
    if (!outcome.calls.every(({ quick }) => quick) || !mayBegin(outcome.calls.length)) return;
    const results = await Promise.all(
      outcome.calls.map(({ callId }) => calls.beginEarly({ sessionId, turnId, callId })),
    );
    if (!results.every(goesOn) || !mayBegin(1)) return;
    const next = { sessionId, turnId, step: step + 1, model: outcome.model };
    await readAndGoOn(next, await steps.beginEarly(next), ahead + 1);
  }

  return {
    activities: {
      async callModel(ref: StepRef) {
        const outcome = await steps.activity(ref);
        void readAndGoOn(ref, outcome);
        return outcome;
      },
      runTool: calls.activity,
    },
    /** For a turn whose workflow is being started. */
    beginTurn: ({ sessionId, turnId, model }: TurnInput, starting: Promise<unknown>): void => {
      if (mayBegin(1, slots)) void steps.beginEarly({ sessionId, turnId, step: 1, model }, starting);
    },
  };
}
