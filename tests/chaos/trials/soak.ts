import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../../bench/measure.ts";
import { startCluster } from "../mixed/cluster.ts";
import { seeded } from "../mixed/random.ts";
import { prepareRun } from "../mixed/run.ts";

async function gauges({ perdure, members }) {
  const pids = members().map(({ process }) => process.child.pid);
  const processes = execFileSync("ps", ["-Ao", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const rows = processes.map((line) => line.trim().split(/ +/).map(Number));
  const [{ count }] = await perdure.sql`select count(*)::int from pg_stat_activity where datname is not null`;
  return {
    "memory in MB": rows.reduce((sum, [pid, , kb]) => sum + (pids.includes(pid) ? kb : 0), 0) >> 10,
    connections: count,
    "child processes": rows.filter(([, parent]) => pids.includes(parent)).length,
    "open workflows": (await perdure.temporal.workflow.count('ExecutionStatus = "Running"')).count,
  };
}

/** A steady, mixed load with no harm done. The last third must use no more of anything than the one before it. */
export async function trial(say, minutes = 30) {
  await using cluster = await startCluster(seeded("soak"), { replicas: 1, workers: 1 });
  const run = prepareRun(cluster, "soak");
  const end = Date.now() + minutes * 60_000;
  const isOver = () => Date.now() > end;
  const playing = run.play(2, isOver);
  const samples = [];
  for (; !isOver(); await sleep(minutes * 500)) samples.push(await gauges(cluster));
  await playing;

  say(`${run.workload.count()} turns in ${minutes} minutes. Medians of each third:`);
  const problems = await run.verdict();
  for (const name of Object.keys(samples[0])) {
    const thirds = Object.groupBy(samples, (_, index) => Math.floor((3 * index) / samples.length));
    const [first, second, last] = Object.values(thirds).map((third) => median(third.map((sample) => sample[name])));
    say(`${name}: ${first}, ${second}, ${last}`);
    if (last > second * 1.1 + 3) problems.push(`Growing: ${name}`);
  }
  return problems;
}
