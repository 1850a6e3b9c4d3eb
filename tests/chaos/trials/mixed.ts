import { ofType } from "../../support/client.ts";
import { startCluster } from "../mixed/cluster.ts";
import { seeded } from "../mixed/random.ts";
import { prepareRun } from "../mixed/run.ts";

/** Mixed turns on two API replicas and three workers, until there were enough of them and every kind of harm was done. */
export async function trial(say, turns = 2000, seed = 1, { single = false, users = 16 } = {}) {
  await using cluster = await startCluster(seeded(`${seed}/harm`), { single });
  const run = prepareRun(cluster, seed, { failing: 0.03 });
  const isOver = () => run.workload.count() >= turns && cluster.hasDoneEveryHarm();
  await Promise.all([run.play(users, isOver), cluster.torment(isOver)]);

  const results = run.workload.notes.sessions.flatMap(({ events }) => ofType(events, "tool.finished"));
  const unknown = results.filter(({ status }) => status === "unknown").length;
  say(`Seed ${seed}: ${run.workload.count()} turns, ${results.length} tool calls, ${unknown} of them unknown`);
  for (const [name, times] of Map.groupBy(cluster.harms, (harm) => harm.name)) say(`${times.length} times: ${name}`);
  const problems = await run.verdict();
  say(`${(await cluster.perdure.sql`select from steps where claim < ${2 ** 31}`).count} steps had a head start`);
  return problems;
}
