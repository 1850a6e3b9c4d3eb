import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { DefaultLogger, Runtime, Worker } from "@temporalio/worker";
import { workflowBundle } from "../../workers/workflow-bundle.ts";
import * as workflows from "../../workflows/index.ts";
import { apiClient } from "../support/client.ts";
import { call, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { asIfJustRecorded, config, postgresTool, releases } from "./release.ts";

const versions = readdirSync(releases);
const unpacked = (version, name) => gunzipSync(readFileSync(join(releases, version, name)));

test("every recorded history replays, and each type of workflow has one", async () => {
  const histories = versions.flatMap((version) => JSON.parse(unpacked(version, "histories.json.gz")));
  const types = histories.map(({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType);
  assert.deepEqual(new Set(types.map(({ name }) => name)), new Set(Object.keys(workflows)));
  Runtime.install({ logger: new DefaultLogger("ERROR") });
  const bundle = await workflowBundle(process.env.TEST_SCRATCH);
  const results = await Array.fromAsync(Worker.runReplayHistories({ workflowBundle: bundle }, histories));
  assert.deepEqual(
    results.map(({ error }) => error),
    histories.map(() => undefined),
  );
});

for (const version of versions) {
  test(`the database of ${version} opens whole, and its parked turns finish`, async () => {
    const { recordedAt, finished, approval, quota, batchId } = JSON.parse(
      readFileSync(join(releases, version, "contents.json")),
    );
    const restore = ({ PERDURE_DATABASE_URL: url }) =>
      postgresTool(
        "psql",
        ["--set=ON_ERROR_STOP=1", "--single-transaction", "--file=-", url],
        unpacked(version, "database.sql.gz") + asIfJustRecorded(recordedAt),
      );
    await using perdure = await startPerdure({ config, worker: false, beforeStart: restore });
    const { api, mock } = perdure;
    for (const model of ["approval", "quota", "dependency"]) mock.script((seen) => toolOutputs(seen).join(), model);
    mock.script(() => "Done.", "plain");
    // This Temporal has none of their workflows, which the hourly check would start again.
    await perdure.sql`update turns set check_at = now() where active`;
    await perdure.sql`update batches set check_at = now() where ended_at is null`;
    await perdure.addWorker();

    assert.partialDeepStrictEqual(await api.session(finished.sessionId).messages(), finished.messages);
    assert.match((await api.get("/v1/memories/search?q=keys")).items[0].text, /boathouse/);
    assert.equal((await api.get("/v1/learnings")).items[0].text, "The user rows.");
    const { items: pending } = await api.get("/v1/approvals?status=pending");
    assert.equal(pending.length, 2);
    for (const { id } of pending) await api.post(`/v1/approvals/${id}`, { decision: "allow" });
    await api.request("DELETE", "/v1/admin/cooldowns");

    assert.equal((await api.ended(approval.turnId)).text, "did done,did approval");
    assert.equal((await api.ended(quota.turnId)).text, "did done");
    const { tasks } = await api.get(`/v1/batches/${batchId}?wait=60`);
    assert.deepEqual(
      tasks.map(({ text }) => text),
      ["did done,did dependency", "Done."],
    );
    assert.deepEqual(mock.toolRuns("done"), []);
  });
}

test("a program runs beside a later release's migrations, and refuses only an incompatible one", async () => {
  await using perdure = await startPerdure();
  const { sql } = perdure;
  const session = await perdure.session((seen) =>
    seen.messages.at(-1).role === "tool" ? "Done" : call("save", { key: "x" }),
  );
  await session.ask("Before");
  for (const { name } of await sql`select tablename as name from pg_tables where schemaname = 'public'`) {
    await eventually(() => sql`alter table ${sql(name)} add column later text`);
  }
  await sql`insert into migrations (name) values ('900-later.sql')`;
  const replica = apiClient((await perdure.addApi()).url);
  for (const each of [session, replica.session(session.id)]) assert.equal((await each.ask("After")).text, "Done");
  assert.doesNotMatch(perdure.logs(), /"level":"error"/);

  await sql`insert into migrations (name) values ('901-later.incompatible.sql')`;
  const refused = perdure.cli(["worker"]);
  assert.equal(await refused.exited, 1);
  assert.match(refused.stderr, /901-later\.incompatible\.sql.*Upgrade Perdure/);
});
