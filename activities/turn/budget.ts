import type { Limits } from "../../schema/config.ts";
import { type HistoryMessage, partsOf } from "../../schema/message.ts";
import type { TurnError } from "../../schema/turn.ts";
import { fingerprintOf } from "../tools/fingerprint.ts";

/** A model that goes round in a circle of up to this many steps is caught. */
const longestCircle = 3;

type Exchange = { call: Parameters<typeof fingerprintOf>[0]; output: string | undefined };

/** The calls and results of the turn's latest steps, newest first, back to the user's last words. */
function latestSteps(history: readonly HistoryMessage[], count: number): Exchange[][] {
  const steps: Exchange[][] = [];
  const outputs = new Map<string, string>();
  for (let index = history.length - 1; index >= 0 && steps.length < count; index--) {
    const { role, parts, turnId } = history[index]!;
    if (role === "user" || turnId !== history.at(-1)!.turnId) break;
    for (const { callId, output } of partsOf(parts, "tool_result")) outputs.set(callId, output);
    if (role === "assistant")
      steps.push(partsOf(parts, "tool_call").map((call) => ({ call, output: outputs.get(call.callId) })));
  }
  return steps;
}

/** Whether each of the latest steps only made calls that the steps just before it made, with the same results. */
function isStuck(history: readonly HistoryMessage[], repeats: number): boolean {
  const steps = latestSteps(history, repeats + longestCircle);
  const same = (a: Exchange, b: Exchange) => a.output === b.output && fingerprintOf(a.call) === fingerprintOf(b.call);
  const learnedNothing = (step: Exchange[], index: number) => {
    const before = steps.slice(index + 1, index + 1 + longestCircle).flat();
    return step.length > 0 && step.every((exchange) => before.some((earlier) => same(exchange, earlier)));
  };
  return steps.length > repeats && steps.slice(0, repeats).every(learnedNothing);
}

/** The budget that the turn has used up, if any. This step is then its last. */
export function spentBudget(step: number, history: readonly HistoryMessage[], limits: Limits): TurnError | undefined {
  if (step > limits.maxSteps) {
    return { reason: "step_limit", message: `The turn reached its limit of ${limits.maxSteps} steps.` };
  }
  if (step > limits.maxRepeatedSteps && isStuck(history, limits.maxRepeatedSteps)) {
    return { reason: "repeated_calls", message: "The turn kept making the same tool calls, with the same results." };
  }
  return undefined;
}
