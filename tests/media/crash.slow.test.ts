import assert from "node:assert/strict";
import { test } from "node:test";
import { call, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, never } from "../support/wait.ts";
import { startJob, statuses } from "./support.ts";
import { startVendors } from "./vendors.ts";

test("a killed worker pays for nothing twice, and a waiting video holds no worker", async (t) => {
  const vendors = await startVendors();
  t.after(vendors.close);
  const media = { concurrency: 1, pollEvery: "1s" };
  await using perdure = await startPerdure({ worker: false, config: { ...vendors.config, media } });
  const { api, sql } = perdure;
  for (const prompt of ["cut", "in a turn"]) vendors.on(prompt, never);
  const batch = await startJob(api, ["before", "cut", "after"]);
  const video = await startJob(api, ["film"], { kind: "video" });
  const session = await perdure.session([call("generate_image", { prompt: "in a turn" }), "Sorry"]);
  const { turnId } = await session.send("Draw");

  const worker = await perdure.addWorker();
  await eventually(() => vendors.times("cut") && vendors.times("in a turn") && vendors.polls.length > 0);
  const film = perdure.temporal.workflow.getHandle(`media/${video.id}`);
  await eventually(async () => (await film.describe()).raw.pendingActivities.length === 0);
  await worker.kill();
  vendors.finishVideo("film");
  await perdure.addWorker();

  assert.deepEqual(statuses(await batch.ended()), ["completed", "unknown", "completed"]);
  assert.equal((await video.ended()).status, "completed");
  await api.ended(turnId);
  assert.match(toolOutputs(session.requests.at(-1))[0], /may have been paid for/);
  assert.deepEqual(statuses(await batch.retry()), ["completed", "unknown", "completed"]);
  assert.deepEqual(["before", "cut", "after", "film", "in a turn"].map(vendors.times), [1, 1, 1, 1, 1]);
  const lost = await sql`select charged_usd from model_requests where purpose = 'image' and reason = 'interrupted'`;
  assert.deepEqual([...lost], [{ charged_usd: 0.1 }, { charged_usd: 0.1 }]);
  const { events } = await film.fetchHistory();
  const payloads = events.flatMap((event) =>
    Object.values(event).flatMap((each) => (each?.input ?? each?.result)?.payloads ?? []),
  );
  assert.doesNotMatch(payloads.map(({ data }) => String(data)).join(), /film/);

  // What a restore does to a job that the backup caught before it began.
  await sql`update media_items set status = 'queued' where job_id = ${batch.id} and position = 3`;
  await sql.begin((tx) => [tx`select settle_media_job(${batch.id})`, tx`select after_restore_media_jobs()`]);
  assert.deepEqual(statuses(await batch.get()), ["completed", "unknown", "unknown"]);
});
