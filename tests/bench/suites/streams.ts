import { setTimeout as sleep } from "node:timers/promises";
import { startOurs } from "../contenders.ts";
import { startTemporalSdk } from "../peers.ts";
import { percentile, report } from "../measure.ts";

const rampMs = 8000;
const deltasPerStream = 240;
const lateMs = 500;

/** Starts the streams evenly over 8 s. Each lasts 12 s, so all run together for 4 s. */
async function holds(contender, count) {
  const [starts, deltas] = [[], []];
  async function watch(index) {
    await sleep((index * rampMs) / count);
    const sent = Date.now();
    let last = 0;
    await contender.stream(`stream-${deltasPerStream}`, "Go", (text) => {
      for (const [, due] of text.matchAll(/@(\d{13});/g)) {
        // Perdure's step.finished event holds the whole text once more.
        if (Number(due) <= last) continue;
        if (last === 0) starts.push(Date.now() - sent);
        deltas.push(Date.now() - (last = Number(due)));
      }
    });
  }
  await Promise.allSettled(Array.from({ length: count }, (_, index) => watch(index)));
  const [start, delta] = [percentile(starts, 0.95), percentile(deltas, 0.95)];
  console.log(`  ${count} streams: 95% of starts within ${start} ms, of deltas within ${delta} ms`);
  await sleep(2000);
  return deltas.length >= count * deltasPerStream * 0.99 && start < lateMs && delta < lateMs;
}

async function mostStreams(name, contender, ladder) {
  console.log(`  ${name}`);
  for (let run = 0; run < 20; run++) await contender.stream("stream-2", "Warm up");
  let most = 0;
  for (const count of ladder) {
    if (!(await holds(contender, count))) break;
    most = count;
  }
  return most;
}

export async function run() {
  await using perdure = await startOurs();
  using sdk = await startTemporalSdk(perdure.perdure.services, perdure.modelUrl);
  const ours = await mostStreams("Perdure", perdure, [300, 400, 500]);
  const peer = await mostStreams("peer", sdk, [15, 20, 25, 30, 40]);
  report("Streams at once", ours / peer, "×", { atLeast: 20, detail: { Perdure: ours, peer } });
}
