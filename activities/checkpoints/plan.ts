import type { ChangeSet } from "../../infra/stores/file-changes.ts";
import type { SkipReason, Version } from "../../schema/checkpoint.ts";

export interface Step {
  before: Version;
  after: Version;
  contested: boolean;
}

const isKept = (version: Version) => version !== "unseen" && !version?.startsWith("unkept");

/** Each path's changes, oldest first. */
export function stepsByPath(sets: readonly ChangeSet[]): Map<string, Step[]> {
  const steps = new Map<string, Step[]>();
  for (const set of sets) {
    const contested = new Set(set.contested);
    for (const [path, before, after] of set.changes) {
      if (!steps.has(path)) steps.set(path, []);
      steps.get(path)!.push({ before, after, contested: contested.has(path) });
    }
  }
  return steps;
}

/**
 * Takes a path's changes back, newest first, for as long as each left it as the next one found it. Where they do not
 * meet, someone else changed the path, and their version is where it stops.
 */
export function walkBack(current: Version, steps: readonly Step[]): { target: Version; stopped?: SkipReason } {
  let [at, target] = [current, current];
  const stop = (stopped: SkipReason) =>
    isKept(target) && target === steps[0]!.before ? { target } : { target, stopped };
  for (const { before, after, contested } of steps.toReversed()) {
    // Content that is not kept must not be replaced either, since no undo could bring it back.
    if (at === current && !isKept(after)) return stop("not_kept");
    if (at !== after || contested) return stop("changed_by_others");
    at = before;
    if (isKept(at)) target = at;
  }
  return isKept(at) ? { target } : stop("not_kept");
}
