import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, gate } from "../support/wait.ts";
import { startCluster } from "./mixed/cluster.ts";
import { seeded } from "./mixed/random.ts";
import { prepareRun } from "./mixed/run.ts";
import { trial } from "./trials/mixed.ts";

test("under every kind of harm, nothing is lost, repeated, reordered or stuck", async (t) => {
  assert.deepEqual(await trial((line) => t.diagnostic(line), 100), []);
});

/** Freezes the worker at one point of a job, lets another finish the job, and thaws the first, which may then write. */
async function withThawedWorker(cluster, kind, point, lateEvent) {
  const run = prepareRun(cluster, kind);
  const held = gate();
  run.world[point] = held.pass;
  const job = run.workload.one(kind);
  await held.reached;
  await eventually(() => run.workload.notes.sessions[0].events.some(({ type }) => /^(text|tool)\./.test(type)));
  await cluster.freeze(cluster.workers[0], async () => {
    const other = await cluster.perdure.addWorker();
    held.open();
    await job;
    await other.kill("SIGTERM");
  });
  const { id, events } = run.workload.notes.sessions[0];
  const end = events.find(({ type }) => type === "turn.ended");
  if (lateEvent) await cluster.perdure.api.events(id, (event) => event.type === lateEvent && event.id > end.id);
  return (await run.verdict()).join("\n");
}

test("the checker notices a broken fence, and a broken journal", async () => {
  await using cluster = await startCluster(seeded(1), { replicas: 1, workers: 1 });
  async function rewrite(name, from, to) {
    const [{ source }] = await cluster.perdure.sql`select pg_get_functiondef(${name}::regproc) as source`;
    assert.ok(source.includes(from));
    await cluster.perdure.sql.unsafe(source.replace(from, to));
    return () => cluster.perdure.sql.unsafe(source);
  }

  const mend = await rewrite("fence", "holds is not true", "false");
  assert.match(
    await withThawedWorker(cluster, "plain", "midAnswer", "step.finished"),
    /step\.finished came outside its turn/,
  );
  await mend();
  await rewrite("claim_call", "not p_repeatable", "false");
  assert.match(await withThawedWorker(cluster, "write", "midTool"), /save, which ran 2 times and is ok, was repeated/);
});
