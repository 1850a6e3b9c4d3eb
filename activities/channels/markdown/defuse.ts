import { type Block, gap } from "./document.ts";

/** Parts every ping, even one that is spelled across runs and would only meet in plain text. */
export function defuse(block: Block, pings: RegExp): Block {
  if (block.type === "code") return { ...block, text: block.text.replace(pings, `$&${gap}`) };
  const whole = block.runs.map((run) => run.text).join("");
  const places = new Set(whole.matchAll(pings).map((found) => found.index));
  let offset = 0;
  const runs = block.runs.map((run) => {
    const start = offset;
    offset += run.text.length;
    return { ...run, text: run.text.replace(/[@<]/g, (mark, at) => (places.has(start + at) ? mark + gap : mark)) };
  });
  return { ...block, runs };
}
