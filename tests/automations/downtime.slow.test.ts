import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { runningProcess } from "../../infra/embedded/process-record.ts";
import { startReceiver } from "../delivery/receiver.ts";
import { apiClient } from "../support/client.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate, never } from "../support/wait.ts";
import { automate, gapsOf, withStatus } from "./support.ts";

const receiver = await startReceiver();
const perdure = await startPerdure({
  embedded: true,
  worker: false,
  config: { web: { privateHosts: [receiver.host] } },
});
after(() => (receiver.close(), perdure.close()));
const { api } = perdure;
const byText = (a, b) => a.localeCompare(b);

test("each due time gets one run across downtime, with two API replicas and two workers", async () => {
  const [replica, worker] = await Promise.all([perdure.addApi(), perdure.addWorker()]);
  const replicas = [api, apiClient(replica.url)];
  const create = (as, catchUp) =>
    automate(perdure, () => "Ran", { as, catchUp, overlap: "queue", schedule: { every: "3s" } });
  const [all, latest] = [await create(replicas[0], "all"), await create(replicas[1], "latest")];
  await all.untilRuns((runs) => withStatus(runs, "completed").length > 0);

  const temporal = runningProcess(perdure.home, "temporal");
  process.kill(temporal, "SIGSTOP");
  const meanwhile = await create(replicas[1], "all");
  const body = { prompt: "Once", schedule: { every: "7d" } };
  const twins = await Promise.all(
    replicas.map((each) => each.post("/v1/automations", body, { "idempotency-key": "k" })),
  );
  assert.equal(twins[0].id, twins[1].id);
  await sleep(3000);
  await worker.kill();
  await sleep(7000);
  process.kill(temporal, "SIGKILL");
  const workers = await Promise.all([perdure.addWorker(), perdure.addWorker()]);

  const back = Date.now();
  const jobs = [all, latest, meanwhile];
  for (const job of jobs) {
    await job.untilRuns((runs) => runs.some(({ dueAt }) => Date.parse(dueAt) > back));
    await job.patch({ paused: true });
  }
  const inbox = [];
  for (const job of jobs) {
    const runs = await job.untilRuns((each) => each.every(({ endedAt }) => endedAt));
    assert.equal(runs[0].dueAt, job.nextDueTimes[0]);
    assert.deepEqual(new Set(gapsOf(runs)), new Set([3000]));
    const statuses = job === latest ? ["completed", "missed"] : ["completed"];
    assert.deepEqual(new Set(runs.map(({ status }) => status)), new Set(statuses));
    inbox.push(...withStatus(runs, "completed").map(({ turnId }) => turnId));
  }
  assert.deepEqual((await all.inbox()).map(({ turnId }) => turnId).toSorted(byText), inbox.toSorted(byText));
  assert.equal((await perdure.sql`select from turns`).length, inbox.length);
  await Promise.all(workers.map((each) => each.kill()));
});

test("a delivery whose worker dies in the middle is sent again under the same id", async () => {
  const worker = await perdure.addWorker();
  const hanging = gate();
  const { url, posts } = receiver.endpoint((number) => (number ? 200 : (hanging.pass(), never())));
  await api.post("/v1/webhooks", { url });
  await (await perdure.session(["Done"])).ask("Go");
  await hanging.reached;
  await worker.kill();
  await perdure.addWorker();
  const { id } = await eventually(async () => (await api.get("/v1/deliveries?status=delivered")).items[0]);
  assert.deepEqual(
    posts.map(({ headers }) => headers["webhook-id"]),
    [id, id],
  );
});
