import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
export const median = (values) => percentile(values, 0.5);

/** How long the work takes, or the `ms` that it gives when only a part of it counts. */
export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return result?.ms ?? performance.now() - start;
}

/** The median time of each contender. They take turns, so that a noisy moment falls on all of them. */
export async function race(contenders, { warmUps, runs }) {
  const times = contenders.map(() => []);
  for (let run = -warmUps; run < runs; run++) {
    for (const [index, contender] of contenders.entries()) {
      const ms = await timed(contender);
      if (run >= 0) times[index].push(ms);
      // What a contender does after it has answered must not count against the next.
      await sleep(25 + Math.min(ms / 2, 100));
    }
  }
  return times.map(median);
}

/** Resident memory of a process and all that it started, without the embedded services, in MB. */
export function memoryOf(pid) {
  const rows = execFileSync("ps", ["-Ao", "pid=,ppid=,rss=,comm="], { encoding: "utf8" }).trim().split("\n");
  const processes = rows.map((row) => row.trim().split(/ +/)).filter(([, , , name]) => !/postgres|temporal/.test(name));
  const total = (root) =>
    processes.reduce(
      (sum, [own, parent, kb]) => sum + (own === root ? kb / 1024 : parent === root ? total(own) : 0),
      0,
    );
  return total(String(pid));
}

const show = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));

/** Prints one figure beside its target, which is `atLeast` or `atMost`. */
export function report(name, value, unit, { atLeast = -Infinity, atMost = Infinity, detail = {} } = {}) {
  const target = atLeast > -Infinity ? `≥ ${atLeast}` : atMost < Infinity ? `≤ ${atMost}` : "";
  const verdict = target && (value >= atLeast && value <= atMost ? "met" : "MISSED");
  const details = Object.entries(detail).map(([label, figure]) => `${label} ${show(figure)}`);
  console.log(
    name.padEnd(46),
    `${show(value)} ${unit}`.padEnd(12),
    `${target} ${verdict}`.padEnd(16),
    details.join(", "),
  );
}
