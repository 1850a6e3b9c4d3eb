import type { Entry, Shelf } from "./shelf.ts";

/** The entries of one shelf that hold a term, and how often each does. */
export interface Postings {
  entries: Entry[];
  counts: number[];
}

export interface Matches {
  shelf: Shelf;
  /** For each of the hashes. */
  postings: Postings[];
  /** Of the entries that were admitted: by slot, how many they are, and their terms. */
  admitted: Uint8Array;
  size: number;
  length: number;
}

export function match(shelf: Shelf, hashes: number[], admits: (entry: Entry) => boolean): Matches {
  const wanted = new Map(hashes.map((hash): [number, Postings] => [hash, { entries: [], counts: [] }]));
  const maybe = new Uint8Array(0x1_00_00);
  for (const hash of hashes) maybe[hash & 0xff_ff] = 1;
  const { terms } = shelf;
  const admitted = new Uint8Array(shelf.slots);
  let [size, length] = [0, 0];
  for (const entry of shelf.entries.values()) {
    if (!admits(entry)) continue;
    admitted[entry.slot] = 1;
    size++;
    length += entry.length;
    for (let at = entry.start, end = at + entry.length; at < end; at++) {
      const found = maybe[terms[at]! & 0xff_ff] === 1 ? wanted.get(terms[at]!) : undefined;
      if (!found) continue;
      if (found.entries.at(-1) === entry) found.counts[found.counts.length - 1]!++;
      else {
        found.entries.push(entry);
        found.counts.push(1);
      }
    }
  }
  return { shelf, postings: hashes.map((hash) => wanted.get(hash)!), admitted, size, length };
}
