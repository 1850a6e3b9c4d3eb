import type { CallRef, Ended, StepFinished, Wait } from "../../schema/workflow.ts";
import { bookkeeping, calls, localCalls, untilSeenThrough } from "../activities.ts";
import type { TurnRun } from "./turn-run.ts";

const maxParallelReads = 16;

/** Neighbouring reads form a group. Any other call is a group of its own. */
function inGroups(stepCalls: CallRef[]): CallRef[][] {
  const groups: CallRef[][] = [];
  for (const call of stepCalls) {
    const last = groups.at(-1);
    if (call.read && last?.[0]?.read && last.length < maxParallelReads) last.push(call);
    else groups.push([call]);
  }
  return groups;
}

async function awaitApprovals(run: TurnRun, wait: Wait): Promise<Ended | undefined> {
  for (;;) {
    await run.park(wait);
    const outcome = await bookkeeping.checkApprovals(run.ref);
    if (outcome.kind !== "waiting") return outcome.kind === "ended" ? outcome : undefined;
    wait = outcome.wait;
  }
}

const runCall = (run: TurnRun, { callId, name, quick }: CallRef) =>
  untilSeenThrough((attempt) =>
    (quick && attempt === 1 ? localCalls : calls).runTool.executeWithOptions({ summary: `tool: ${name}` }, [
      { ...run.ref, callId },
    ]),
  );

/** Gives every call of a step its result. Returns something only if the turn ended meanwhile. */
export async function runCalls(run: TurnRun, step: StepFinished): Promise<Ended | undefined> {
  const groups = inGroups(step.calls);
  let { wait } = step;
  while (groups[0]) {
    const ended = wait && (await awaitApprovals(run, wait));
    if (ended) return ended;
    run.doing = `tool: ${groups[0].map(({ name }) => name).join(", ")}`;
    const outcomes = await Promise.all(groups[0].map((call) => runCall(run, call)));
    for (const outcome of outcomes) {
      if (outcome.kind === "ended") return outcome;
      if (outcome.kind === "lost") return run.giveUp();
    }
    // A call that turns out to need approval is tried again once it has its answer.
    wait = outcomes.find((outcome) => outcome.kind === "waiting")?.wait;
    if (!wait) groups.shift();
  }
  return undefined;
}
