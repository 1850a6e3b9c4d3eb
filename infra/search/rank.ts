// BM25, in which an item also gets some credit for its neighbours' words, its sitting's, its label and its date.
import { asksWhen, nearnessToDate } from "./dates.ts";
import type { Matches } from "./match.ts";
import { findTerms, type QueryTerm } from "./query-terms.ts";
import type { Entry, Shelf } from "./shelf.ts";
import { traits } from "./terms.ts";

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

/** Sums one term's counts by slot, and then turns them into scores. */
class Tally {
  readonly scores: Float32Array;
  readonly #counts: Float32Array;
  readonly #touched: Int32Array;
  #size = 0;

  constructor(slots: number) {
    [this.scores, this.#counts, this.#touched] = [
      new Float32Array(slots),
      new Float32Array(slots),
      new Int32Array(slots),
    ];
  }

  add(slot: number, count: number): void {
    if (this.#counts[slot] === 0) this.#touched[this.#size++] = slot;
    this.#counts[slot]! += count;
  }

  settle(weight: number): void {
    while (this.#size > 0) {
      const slot = this.#touched[--this.#size]!;
      const count = this.#counts[slot]!;
      this.scores[slot]! += (weight * count * (k1 + 1)) / (count + k1);
      this.#counts[slot] = 0;
    }
  }
}

function scoreTerms({ shelf, postings }: Matches, terms: QueryTerm[], meanLength: number) {
  const { previous, next, lengths, sittings, traits: bits } = shelf;
  const [own, shared] = [new Tally(lengths.length), new Tally(lengths.length)];
  const [labelled, holding] = [new Uint8Array(lengths.length), new Uint8Array(lengths.length)];
  for (const { index, kind, weight } of terms) {
    const { slots, counts } = postings[index]!;
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at]!;
      if (kind !== "character") holding[slot] = 1;
      if (kind === "label") {
        labelled[slot] = 1;
        own.add(slot, 1);
        continue;
      }
      const count = counts[at]! / (1 - b + (b * lengths[slot]!) / meanLength);
      own.add(slot, count);
      own.add(next[slot]!, count * (bits[slot]! & traits.asks ? lent.answer : lent.next));
      own.add(next[next[slot]!]!, count * lent.secondNext);
      own.add(previous[slot]!, count * lent.previous);
      own.add(previous[previous[slot]!]!, count * lent.secondPrevious);
      shared.add(sittings[slot]!, counts[at]!);
    }
    own.settle(weight);
    shared.settle(weight * lent.sitting);
  }
  return { own: own.scores, shared: shared.scores, labelled, holding };
}

/** Of two with one score, the newer comes first. */
const bestFirst = (one: Ranked, other: Ranked): number => other.score - one.score || other.ordinal - one.ordinal;

export function rank(shelves: Shelf[], { query, limit, admits, direct }: Ranking): Ranked[] {
  const { matches, terms, meanLength } = findTerms(shelves, query, admits);
  const near = nearnessToDate(query);
  const timeBoost = asksWhen(query) ? boosts.tellsWhen : boosts.tellsTime;
  const byLength: number[] = [];
  let best: Ranked[] = [];
  let floor = 0;
  for (const found of matches) {
    const { own, shared, labelled, holding } = scoreTerms(found, terms, meanLength);
    const { entries, lengths, times, sittings, previous, next, traits: bits } = found.shelf;
    for (const slot of found.admitted.toReversed()) {
      if (direct && !holding[slot]) continue;
      const dated = near ? boosts.date * near(times[slot]!) : 0;
      // An item outside any thread bears the time when it was stored, which alone is no reason to find it.
      let score = own[slot]! + shared[sittings[slot]!]! + (dated && entries[slot]!.thread !== null ? dated : 0);
      score *= (1 + dated) * (1 + boosts.label * labelled[slot]!);
      if (bits[slot]! & traits.timed) score *= 1 + timeBoost;
      if (bits[slot]! & traits.asks) score *= 1 + boosts.asks;
      // A reply of a few words borrows as much from its neighbours as one that says something.
      if (previous[slot] || next[slot]) {
        score *= byLength[lengths[slot]!] ??= (lengths[slot]! / meanLength + 0.2) ** boosts.lengthPower;
      }
      if (score <= floor || best.push({ ordinal: entries[slot]!.ordinal, score }) < limit * 8) continue;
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
