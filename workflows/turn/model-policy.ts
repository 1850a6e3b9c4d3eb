// What to do when a step has no answer yet. Pure: the caller brings the clock and the dice.
import { type FailureReason, failures } from "../../schema/failure.ts";
import type { ModelFailure, ModelWait, StepRef } from "../../schema/workflow.ts";

const longestBackoffMs = 30_000;
/** While one model's quota is awaited, those that merely failed get another round this often. */
const nextRoundMs = 5 * 60_000;

/** How one model has failed at this step. */
interface Trouble {
  model: string;
  reason: FailureReason;
  attempts: number;
  overflows: number;
  /** Epoch milliseconds, or null once the model is given up. */
  retryAt: number | null;
}

export interface StepRecord {
  /** When the step first failed. */
  since: number;
  /** The latest is last. */
  troubles: readonly Trouble[];
}

export type Decision =
  | { action: "try"; model: string }
  | { action: "wait"; wait: ModelWait }
  | { action: "fail"; reason: FailureReason };

interface Moment {
  now: number;
  /** From 0 up to 1. */
  random: number;
}

function withFailure(troubles: readonly Trouble[], { failure, limits }: ModelFailure, { now, random }: Moment) {
  if (!failure) return troubles;
  const { model, reason, futile, amendable } = failure;
  const { remedy } = failures[reason];
  const before = troubles.find((each) => each.model === model);
  const attempts = (before?.attempts ?? 0) + Number(remedy !== "shorten");
  const overflows = (before?.overflows ?? 0) + Number(remedy === "shorten");
  const backoffMs =
    Math.min(limits.retryDelayMs * 2 ** Math.min(attempts - 1, 30), longestBackoffMs) * (1 + random / 2);
  // Twice the attempts let the default backoff outlast a per-minute window.
  const allowed = limits.attempts * (reason === "rate_limit" ? 2 : 1);

  let retryAt = null;
  if (remedy === "wait" || (remedy === "retry" && attempts < allowed)) retryAt = Math.round(now + backoffMs);
  if (remedy === "shorten" && overflows === 1) retryAt = now;
  if (amendable && before?.reason !== reason) retryAt = now;
  const trouble = { model, reason, attempts, overflows, retryAt: futile ? null : retryAt };
  return [...troubles.filter((each) => each !== before), trouble];
}

function choose({ since, troubles }: StepRecord, { failure, candidates, limits }: ModelFailure, now: number): Decision {
  if (failure && failures[failure.reason].remedy === "stop") return { action: "fail", reason: failure.reason };
  const options = candidates.flatMap(({ model, cooling }) => {
    const trouble = troubles.find((each) => each.model === model);
    if (trouble?.retryAt === null) return [];
    const at = Math.max(trouble?.retryAt ?? now, now + (cooling?.ms ?? 0));
    return [{ model, at, reason: cooling?.reason ?? trouble?.reason ?? "server_error" }];
  });
  // The sort is stable, so of those that are ready now the best wins.
  const [next] = options.toSorted((a, b) => a.at - b.at);
  if (!next) return { action: "fail", reason: troubles.at(-1)!.reason };
  const { model, at, reason } = next;
  if (at <= now) return { action: "try", model };
  if (at > since + (limits.maxWaitMs ?? Infinity)) return { action: "fail", reason };
  if (reason !== "quota_exhausted") return { action: "wait", wait: { waitingFor: "retry", until: at, model } };
  const mayRecover = troubles.some((each) => each.retryAt === null && failures[each.reason].remedy === "retry");
  const until = mayRecover ? Math.min(at, now + nextRoundMs) : at;
  return { action: "wait", wait: { waitingFor: "quota", until, model } };
}

/** Takes note of a failed attempt, and picks whatever can answer soonest. */
export function decide(before: StepRecord, outcome: ModelFailure, moment: Moment): [Decision, StepRecord] {
  const record = { ...before, troubles: withFailure(before.troubles, outcome, moment) };
  return [choose(record, outcome, moment.now), record];
}

/** What the next attempt must know. The activity calls the best of the other models that is not cooling down. */
export const constraints = ({ troubles }: StepRecord, now: number): Pick<StepRef, "avoid" | "shorten"> => ({
  avoid: troubles.filter(({ retryAt }) => retryAt === null || retryAt > now).map(({ model }) => model),
  shorten: troubles.filter(({ overflows }) => overflows > 0).map(({ model }) => model),
});
