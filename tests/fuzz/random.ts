import { hash } from "node:crypto";

/** FUZZ_SEED changes what is generated, and FUZZ_SCALE multiplies how much. */
export const seed = Number(process.env.FUZZ_SEED || 1);
export const scale = Number(process.env.FUZZ_SCALE || 1);

/** Choices that depend only on the seed and the label, and so not on the order in which answers arrive. */
export function randomFor(label) {
  let drawn = 0;
  const next = () => hash("sha1", `${seed} ${label} ${drawn++}`, "buffer").readUInt32LE() / 2 ** 32;
  const below = (count) => Math.floor(next() * count);
  return { below, chance: (odds) => next() < odds, pick: (items) => items[below(items.length)] };
}

/** Always the first choice, and nothing optional: with it, a generated request is the plainest valid one. */
export const plainly = { below: () => 0, chance: () => false, pick: (items) => items[0] };
