// BM25, in which an item also gets some credit for its neighbours' words, its sitting's, its label and its date.
import { nearnessToDate } from "./dates.ts";
import { match, type Matches } from "./match.ts";
import type { Entry, Shelf, Sitting } from "./shelf.ts";
import { hashTerm, labelTerm, termsOf } from "./terms.ts";

export interface Ranked {
  ordinal: number;
  score: number;
}

export interface Ranking {
  query: string;
  limit: number;
  admits(this: void, entry: Entry): boolean;
}

export const W = {
  k1: 1.2,
  b: 0.4,
  part: 0.3,
  prev: 0.4,
  asked: 0.7,
  next: 0.35,
  prev2: 0.3,
  next2: 0.25,
  sit: 0.4,
  label: 0.6,
  date: 1.5,
  dateAdd: 1.5,
  len: 0.15,
  asks: 0.9,
  when: 0.4,
  timed: 0.1,
  first: 0.1,
  mention: 0.5,
  idfPow: 1,
  sk1: 1.2,
};
const maxQueryChars = 4000;
const maxTerms = 48;

const rarity = (holders: number, all: number) => Math.log(1 + (all - holders + 0.5) / (holders + 0.5)) ** W.idfPow;
const sum = <T>(list: T[], of: (each: T) => number) => list.reduce((total, each) => total + of(each), 0);

export function rank(shelves: Shelf[], { query: whole, limit, admits }: Ranking): Ranked[] {
  const query =
    whole.length > maxQueryChars ? `${whole.slice(0, maxQueryChars / 2)} ${whole.slice(-maxQueryChars / 2)}` : whole;
  const asked = termsOf(query);
  const [words, parts] = [[...new Set(asked.words)], [...new Set(asked.parts)]];
  const texts = [...words, ...parts, ...words.map(labelTerm)];
  const matches = shelves.map((shelf) => match(shelf, texts.map(hashTerm), admits));
  const size = sum(matches, (each) => each.size);
  const meanLength = sum(matches, (each) => each.length) / size;
  const holders = texts.map((_, index) => sum(matches, ({ postings }) => postings[index]!.entries.length));
  const labels = words.length + parts.length;
  const terms = texts
    .map((text, index) => {
      const named =
        index < words.length
          ? holders[index + labels]!
          : index < labels
            ? sum(
                words.map((w, i) => (`${w.slice(0, 4)}*` === text ? holders[i + labels]! : 0)),
                (x) => x,
              )
            : holders[index - labels]!;
      const weight = index < words.length ? 1 : index < labels ? W.part : W.mention;
      return { index, label: index >= labels, weight: weight * rarity(Math.min(size, holders[index]! + named), size) };
    })
    .filter(({ index }) => holders[index]! > 0)
    .toSorted((a, b) => b.weight - a.weight)
    .slice(0, maxTerms);
  const near = nearnessToDate(query);
  const asksWhen = /\bwhen\b|how long|\b(what|which) (year|month|day|date)/i.test(query);
  const best: Ranked[] = [];

  function scoreShelf({ shelf, postings, admitted }: Matches) {
    const scores = new Float64Array(shelf.slots);
    const counts = new Float64Array(shelf.slots);
    const labelled = new Uint8Array(shelf.slots);
    const sittings = new Map<Sitting, number>();
    for (const { index, weight, label } of terms) {
      const { entries, counts: own } = postings[index]!;
      if (label) {
        for (const { slot } of entries) ((labelled[slot] = 1), (scores[slot]! += weight));
        continue;
      }
      const touched: number[] = [];
      const inSitting = new Map<Sitting, number>();
      const credit = (entry: Entry | undefined, count: number) => {
        if (!entry) return;
        if (counts[entry.slot] === 0) touched.push(entry.slot);
        counts[entry.slot]! += count;
      };
      for (const [at, entry] of entries.entries()) {
        const count = own[at]! / (1 - W.b + (W.b * entry.length) / meanLength);
        credit(entry, count);
        credit(entry.next, count * (entry.asks ? W.asked : W.prev));
        credit(entry.next?.next, count * W.prev2);
        credit(entry.previous, count * W.next);
        credit(entry.previous?.previous, count * W.next2);
        inSitting.set(entry.sitting, (inSitting.get(entry.sitting) ?? 0) + own[at]!);
      }
      for (const slot of touched) {
        scores[slot]! += (weight * counts[slot]! * (W.k1 + 1)) / (counts[slot]! + W.k1);
        counts[slot] = 0;
      }
      for (const [sitting, count] of inSitting)
        sittings.set(sitting, (sittings.get(sitting) ?? 0) + (weight * count * (W.sk1 + 1)) / (count + W.sk1));
    }
    for (const entry of shelf.entries.values()) {
      const { slot, ordinal } = entry;
      if (!admitted[slot]) continue;
      const nearness = near?.(entry.at) ?? 0;
      let score = scores[slot]! + W.sit * (sittings.get(entry.sitting) ?? 0) + W.dateAdd * nearness;
      if (score < 1e-3) continue;
      score *=
        (1 + W.label * labelled[slot]!) *
        (1 + W.date * nearness) *
        (entry.length / meanLength + 0.2) ** W.len *
        (entry.asks ? W.asks : 1) *
        (entry.timed ? 1 + W.timed + (asksWhen ? W.when : 0) : 1) *
        (entry.previous ? 1 : 1 + W.first);
      best.push({ ordinal, score });
    }
  }
  matches.forEach(scoreShelf);
  return best.toSorted((a, b) => b.score - a.score || b.ordinal - a.ordinal).slice(0, limit);
}
