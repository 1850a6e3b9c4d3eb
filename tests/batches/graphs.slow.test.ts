import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { priorities } from "../../temporal.config.ts";
import { call, refuses, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate } from "../support/wait.ts";
import { batchHelpers, hasResults, lastText, statuses, statusesSeen } from "./support.ts";

const perdure = await startPerdure({ worker: false });
after(perdure.close);
const { api, mock, temporal } = perdure;
const { task, start, ended, calledBack } = batchHelpers(perdure);
const parent = () => perdure.session(() => "Noted.");

test("a batch waits for a worker, and the reconciler starts no task", async () => {
  const session = await parent();
  const id = await start(session, [task("a", ["A"])]);
  // As if a worker had died between giving the task its turn and starting that turn's workflow.
  await perdure.sql`select advance_batch(${id}, 1, '{}', 8, 8)`;
  const [{ turnId }] = (await api.get(`/v1/batches/${id}`)).tasks;
  await perdure.sql`update turns set check_at = now() where id = ${turnId}`;
  const checked = () => perdure.sql`select from turns where id = ${turnId} and check_at > now() + interval '30s'`;
  await eventually(async () => (await checked()).length);
  const handle = temporal.workflow.getHandle(`turn/${turnId}`);
  await assert.rejects(handle.describe(), { name: "WorkflowNotFoundError" });

  const worker = await perdure.addWorker();
  assert.equal((await calledBack(id)).status, "completed");
  assert.equal((await handle.describe()).parentExecution.workflowId, `batch/${id}`);
  await worker.kill();
});

test("random graphs with failures and worker kills keep their order, repeat no effect and call back once", async () => {
  const node = fc.record({ picks: fc.array(fc.nat(), { maxLength: 3 }), fate: fc.nat(9) });
  const graphs = await fc.sample(fc.array(node, { minLength: 10, maxLength: 16 }), { seed: 80, numRuns: 6 });
  const gaps = await fc.sample(fc.integer({ min: 8, max: 20 }), { seed: 80, numRuns: 4 });
  const killAt = new Set(gaps.map((_, index) => gaps.slice(0, index + 1).reduce((sum, gap) => sum + gap)));
  let worker = perdure.addWorker();
  let [moments, kills] = [0, 0];
  /** Called inside every model request and every tool run. */
  async function maybeKill() {
    if (!killAt.has(++moments)) return;
    const killed = worker.then((each) => each.kill());
    worker = killed.then(() => perdure.addWorker());
    kills++;
    await killed;
  }

  const answered = new Set();
  const early = [];
  async function play(nodes, graph) {
    const expected = {};
    const tasks = nodes.map(({ picks, fate }, index) => {
      const key = `g${graph}t${index}`;
      const dependsOn = index === 0 ? [] : [...new Set(picks.map((pick) => `g${graph}t${pick % index}`))];
      const free = dependsOn.every((each) => expected[each] === "completed");
      expected[key] = !free ? "skipped" : fate === 5 ? "failed" : "completed";
      mock.onTool(key, maybeKill);
      const reply = async (seen, number) => {
        early.push(
          ...dependsOn.filter((each) => !answered.has(each) || !lastText(seen).includes(`Result of ${String(each)}.`)),
        );
        await maybeKill();
        if (fate === 4 && number === 0) return refuses(500);
        if (toolOutputs(seen).length === 0) return call("save", { key });
        if (fate === 5) return refuses(400);
        answered.add(key);
        return `Result of ${key}.`;
      };
      return task(key, reply, { dependsOn });
    });
    const spawns = call("spawn_subagents", { tasks: tasks.toReversed() });
    const session = await perdure.session((seen) => (lastText(seen) === "Go" && !hasResults(seen) ? spawns : "Noted."));
    // Half come from the tool, and half from the API.
    if (graph % 2) await session.ask("Go");
    else await start(session, tasks.toReversed());
    const [{ id }, ...more] = (await api.get(`/v1/batches?sessionId=${session.id}`)).items;
    const batch = await calledBack(id);

    assert.deepEqual([statuses(batch), more], [expected, []]);
    const events = await session.untilEnded(batch.callbackTurnId);
    for (const [key, status] of Object.entries(expected)) {
      assert.deepEqual(statusesSeen(events, key), status === "skipped" ? [status] : ["running", "settling", status]);
      assert.ok(mock.toolRuns(key).length <= (status === "skipped" ? 0 : 1), `${key} repeated its effect`);
    }
    assert.equal((await session.turns()).length, 1 + (graph % 2));
  }
  await Promise.all(graphs.map(play));
  assert.deepEqual([early, kills], [[], 4]);
  await worker;
});

test("a long batch continues as new, and still hears of a task that an earlier run started", async () => {
  const held = gate();
  const quick = Array.from({ length: 190 }, (_, n) =>
    task(`t${n}`, () => "Done", { dependsOn: n ? [`t${n - 1}`] : [] }),
  );
  const tasks = [task("slow", () => [held.pass, "Slow"]), task("then", ["Then"], { dependsOn: ["slow"] }), ...quick];
  const session = await parent();
  const id = await start(session, tasks);
  await session.until(({ key, status }) => key === quick.at(-1).key && status === "completed");
  const slow = temporal.workflow.getHandle(`turn/${(await api.get(`/v1/batches/${id}`)).tasks[0].turnId}`);
  const { runId } = await temporal.workflow.getHandle(`batch/${id}`).describe();
  assert.notEqual((await slow.describe()).parentExecution.runId, runId);
  held.open();

  assert.deepEqual((await ended(id)).counts, { completed: tasks.length });
  const { events } = await perdure.historyOf(slow.workflowId);
  assert.ok(events.some((event) => event.externalWorkflowExecutionSignaledEventAttributes));
});

test("a failure at the head of 1,000 chained tasks skips them all", async () => {
  const rest = Array.from({ length: 999 }, (_, n) => ({ key: `t${n + 1}`, prompt: "Go", dependsOn: [`t${n}`] }));
  const batch = await calledBack(await start(await parent(), [task("t0", [refuses(400)]), ...rest]));
  assert.deepEqual(batch.counts, { failed: 1, skipped: 999 });
});

test("the embedded Temporal serves a backlog by priority, and users of one priority in turn", async () => {
  const taskQueue = `fairness-${randomUUID()}`;
  const queue = (name, priorityKey, fairnessKey) =>
    temporal.workflow.start(name, { workflowId: randomUUID(), taskQueue, priority: { priorityKey, fairnessKey } });
  for (let count = 0; count < 60; count++) await queue("crowd", priorities.batch, "busy");
  await queue("task", priorities.batch, "other");
  await queue("chat", priorities.chat, "busy");
  const request = { namespace: "default", taskQueue: { name: taskQueue } };
  await eventually(async () => {
    const { stats } = await temporal.workflowService.describeTaskQueue({ ...request, reportStats: true });
    return Number(stats.approximateBacklogCount) >= 62;
  });
  const poll = () =>
    temporal.withDeadline(Date.now() + 60_000, () => temporal.workflowService.pollWorkflowTaskQueue(request));
  const served = [];
  while (served.length < 10) served.push((await poll()).workflowType.name);
  assert.deepEqual(new Set(served), new Set(["chat", "task", "crowd"]));
});
