import type { Entry, Shelf } from "./shelf.ts";

/** The slots of one shelf that hold a term, and how often each does. */
interface Postings {
  slots: number[];
  counts: number[];
}

export interface Matches {
  shelf: Shelf;
  /** For each of the hashes. */
  postings: Postings[];
  /** The slots of the entries that were admitted, and how many terms those have. */
  admitted: number[];
  length: number;
}

export function match(shelf: Shelf, hashes: number[], admits: (entry: Entry) => boolean): Matches {
  const wanted = new Map(hashes.map((hash): [number, Postings] => [hash, { slots: [], counts: [] }]));
  const maybe = new Uint8Array(0x10_00);
  for (const hash of hashes) maybe[hash & 0xf_ff] = 1;
  const { terms, entries, starts, lengths } = shelf;
  const admitted: number[] = [];
  let length = 0;
  for (let slot = 1; slot < entries.length; slot++) {
    const entry = entries[slot];
    if (!entry || !admits(entry)) continue;
    admitted.push(slot);
    length += lengths[slot]!;
    for (let at = starts[slot]!, end = at + lengths[slot]!; at < end; at++) {
      if (maybe[terms[at]! & 0xf_ff] === 0) continue;
      const found = wanted.get(terms[at]!);
      if (!found) continue;
      const last = found.slots.length - 1;
      if (last >= 0 && found.slots[last] === slot) found.counts[last]!++;
      else {
        found.slots.push(slot);
        found.counts.push(1);
      }
    }
  }
  return { shelf, postings: hashes.map((hash) => wanted.get(hash)!), admitted, length };
}
