import { match, type Matches } from "./match.ts";
import type { Entry, Shelf } from "./shelf.ts";
import { hashTerm, labelTerm, termsOf } from "./terms.ts";

export interface QueryTerm {
  /** Its place among the postings. */
  index: number;
  kind: keyof typeof kindWeights;
  weight: number;
}

const kindWeights = { word: 1, label: 0.5, prefix: 0.3, character: 0.3 };
const maxTerms = 48;

const sum = <T>(list: T[], of: (each: T) => number) => list.reduce((total, each) => total + of(each), 0);

/** Finds a query's terms on the shelves, and keeps the rarest. Only what is admitted counts towards rarity. */
export function findTerms(shelves: Shelf[], query: string, admits: (entry: Entry) => boolean) {
  const { words, parts } = termsOf(query);
  const kinds = new Map<string, QueryTerm["kind"]>([
    ...parts.map((part) => [part, part.endsWith("*") ? "prefix" : "character"] as const),
    ...words.map((word) => [word, "word"] as const),
    ...words.map((word) => [labelTerm(word), "label"] as const),
  ]);
  const texts = [...kinds.keys()];
  const matches: Matches[] = shelves.map((shelf) => match(shelf, texts.map(hashTerm), admits));
  const size = sum(matches, (each) => each.admitted.length);
  const holders = new Map(texts.map((text, at) => [text, sum(matches, (each) => each.postings[at]!.slots.length)]));
  const terms = texts.flatMap((text, index): QueryTerm[] => {
    if (holders.get(text) === 0) return [];
    const kind = kinds.get(text)!;
    // A speaker's name is common, however seldom it is said.
    const other = kind === "label" ? text.slice(1) : labelTerm(text);
    const count = Math.min(size, holders.get(text)! + (holders.get(other) ?? 0));
    return [{ index, kind, weight: kindWeights[kind] * Math.log(1 + (size - count + 0.5) / (count + 0.5)) }];
  });
  return {
    matches,
    terms: terms.toSorted((a, b) => b.weight - a.weight).slice(0, maxTerms),
    meanLength: sum(matches, (each) => each.length) / size || 1,
  };
}
