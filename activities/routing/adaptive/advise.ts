import type { Assessment } from "../../../schema/routing.ts";

/** Fewer failures than this may be chance. */
const leastFailures = 3;
/** Each model starts with this many successes, so that a short record cannot condemn it. */
const benefitOfDoubt = 5;
/** A model must fail this much less often than one that stands a place above it, to be preferred. */
const worthOfAPlace = 0.1;

function penalty({ attempts, failures, lacks }: Assessment, place: number): number {
  const rate = failures < leastFailures ? 0 : failures / (attempts + benefitOfDoubt);
  // However long the list, a place never outweighs a missing ability.
  return (lacks ? 2 : 0) + rate + Math.min(place * worthOfAPlace, 0.5);
}

/** The best of the candidates, which come in the order of the priority list. */
export function advise(candidates: readonly Assessment[]): string {
  const penalties = candidates.map(penalty);
  return candidates[penalties.indexOf(Math.min(...penalties))]!.model;
}
