import type { CallOutcome, StepOutcome, StepRef, TurnInput, TurnRef } from "../../schema/workflow.ts";
import type { Dependencies } from "../dependencies.ts";
import { LongRunning } from "../long-running.ts";
import { runTool } from "../tools/run-tool.ts";
import { callModel } from "./call-model.ts";

/** With more under way there is no idle time to win back, and Temporal's queue should decide what runs first. */
const mostUnderWay = 8;

const goesOn = (outcome: CallOutcome | undefined) => outcome?.kind === "proceed" && !outcome.batches;

/**
 * The turn's model and tool activities. Where the workflow has no choice about what comes next, that work begins
 * while Temporal is still recording what came before, and its activity then joins it. The work is never more than one
 * step ahead. `isAlone` says that every activity comes to this worker: any other would cut the early work off.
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
  const mayBegin = (more: number) => isAlone() && steps.size + calls.size + more <= mostUnderWay;

  async function readAndGoOn({ sessionId, turnId, step }: StepRef, outcome: StepOutcome): Promise<void> {
    if (outcome.kind !== "finished" || outcome.wait || !outcome.model) return;
    if (!outcome.calls.every(({ quick }) => quick) || !mayBegin(outcome.calls.length)) return;
    const results = await Promise.all(
      outcome.calls.map(({ callId }) => calls.beginEarly({ sessionId, turnId, callId })),
    );
    if (results.every(goesOn) && mayBegin(1)) {
      await steps.beginEarly({ sessionId, turnId, step: step + 1, model: outcome.model });
    }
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
    /** For a turn whose workflow has just been started. */
    beginTurn: ({ sessionId, turnId, model }: TurnInput): void => {
      if (mayBegin(1)) void steps.beginEarly({ sessionId, turnId, step: 1, model });
    },
  };
}
