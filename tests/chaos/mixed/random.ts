import { createHash } from "node:crypto";

/** The same seed gives the same choices. Timing still differs between runs. */
export function seeded(seed) {
  let drawn = 0;
  const next = () => createHash("sha1").update(`${seed}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    next,
    between: (low, high) => low + next() * (high - low),
    pick: (list) => list[Math.floor(next() * list.length)],
  };
}
