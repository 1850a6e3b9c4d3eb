// BM25, in which an item also gets some credit for its neighbours' words, its sitting's, its label and its date.
import { asksWhen, nearnessToDate } from "./dates.ts";
import type { Matches } from "./match.ts";
import { findTerms, type QueryTerm } from "./query-terms.ts";
import type { Entry, Shelf, Sitting } from "./shelf.ts";

export interface Ranked {
  ordinal: number;
  score: number;
}

export interface Ranking {
  query: string;
  limit: number;
  admits(this: void, entry: Entry): boolean;
  /** Leaves out items that have none of the query's words themselves. */
  direct?: boolean;
}

const [k1, b] = [1.2, 0.4];
/** How much of an item's word counts for those around it. An answer seldom repeats the words of its question. */
const lent = { answer: 0.7, next: 0.4, secondNext: 0.3, previous: 0.35, secondPrevious: 0.25, sitting: 0.4 };
const boosts = { label: 0.6, date: 1.5, tellsTime: 0.1, tellsWhen: 0.5, asks: -0.1, lengthPower: 0.15 };

const saturated = (count: number) => (count * (k1 + 1)) / (count + k1);

function scoreTerms({ shelf, postings }: Matches, terms: QueryTerm[], meanLength: number) {
  const [scores, counts] = [new Float64Array(shelf.slots), new Float64Array(shelf.slots)];
  const [labelled, holding] = [new Uint8Array(shelf.slots), new Uint8Array(shelf.slots)];
  const sittings = new Map<Sitting, number>();
  for (const { index, kind, weight } of terms) {
    const { entries, counts: own } = postings[index]!;
    if (kind !== "character") for (const { slot } of entries) holding[slot] = 1;
    if (kind === "label") {
      for (const { slot } of entries) [labelled[slot], scores[slot]] = [1, scores[slot]! + weight];
      continue;
    }
    const credited: number[] = [];
    const inSitting = new Map<Sitting, number>();
    const credit = (entry: Entry | undefined, count: number) => {
      if (!entry) return;
      if (counts[entry.slot] === 0) credited.push(entry.slot);
      counts[entry.slot]! += count;
    };
    for (let at = 0; at < entries.length; at++) {
      const entry = entries[at]!;
      const { previous, next, sitting } = entry;
      const count = own[at]! / (1 - b + (b * entry.length) / meanLength);
      credit(entry, count);
      credit(next, count * (entry.asks ? lent.answer : lent.next));
      credit(next?.next, count * lent.secondNext);
      credit(previous, count * lent.previous);
      credit(previous?.previous, count * lent.secondPrevious);
      if (previous || next) inSitting.set(sitting, (inSitting.get(sitting) ?? 0) + own[at]!);
      else scores[entry.slot]! += lent.sitting * weight * saturated(own[at]!);
    }
    for (const slot of credited) {
      scores[slot]! += weight * saturated(counts[slot]!);
      counts[slot] = 0;
    }
    for (const [sitting, count] of inSitting) {
      sittings.set(sitting, (sittings.get(sitting) ?? 0) + lent.sitting * weight * saturated(count));
    }
  }
  return { scores, labelled, holding, sittings };
}

/** Of two with one score, the newer comes first. */
export const bestFirst = (one: Ranked, other: Ranked): number => other.score - one.score || other.ordinal - one.ordinal;

export function rank(shelves: Shelf[], { query, limit, admits, direct }: Ranking): Ranked[] {
  const { matches, terms, meanLength } = findTerms(shelves, query, admits);
  const near = nearnessToDate(query);
  const timeBoost = asksWhen(query) ? boosts.tellsWhen : boosts.tellsTime;
  let best: Ranked[] = [];
  let floor = Number.MIN_VALUE;
  for (const found of matches) {
    const { scores, labelled, holding, sittings } = scoreTerms(found, terms, meanLength);
    for (const entry of found.shelf.entries.values()) {
      const { slot, ordinal, sitting } = entry;
      if (!found.admitted[slot] || (direct && !holding[slot])) continue;
      const dated = boosts.date * (near?.(entry.at) ?? 0);
      const base = scores[slot]! + (sitting.thread === null ? 0 : (sittings.get(sitting) ?? 0) + dated);
      if (base === 0) continue;
      const score =
        base *
        (1 + dated) *
        (1 + boosts.label * labelled[slot]!) *
        (1 + (entry.timed ? timeBoost : 0)) *
        (1 + (entry.asks ? boosts.asks : 0)) *
        // A reply of a few words borrows as much from its neighbours as one that says something.
        (entry.previous || entry.next ? (entry.length / meanLength + 0.2) ** boosts.lengthPower : 1);
      if (score < floor || best.push({ ordinal, score }) < limit * 8) continue;
      best = best.toSorted(bestFirst).slice(0, limit);
      floor = best.at(-1)!.score;
    }
  }
  return best.toSorted(bestFirst).slice(0, limit);
}

/** Reciprocal rank fusion. */
export function fuse(rankings: number[][]): Ranked[] {
  const scores = new Map<number, number>();
  for (const ordinals of rankings) {
    for (const [place, ordinal] of ordinals.entries())
      scores.set(ordinal, (scores.get(ordinal) ?? 0) + 1 / (61 + place));
  }
  return Array.from(scores, ([ordinal, score]) => ({ ordinal, score })).toSorted(bestFirst);
}
