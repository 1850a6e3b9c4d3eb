// A restore by other means, of a Postgres of one's own, beside the Temporal that has seen what came after the backup.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import postgres from "postgres";
import { readEvents } from "../support/client.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";

const perdure = await startPerdure();
const server = postgres(process.env.TEST_DATABASE_URL, { onnotice: () => {} });
after(() => Promise.all([perdure.close(), server.end()]));
const { api, mock, temporal } = perdure;
const live = new URL(perdure.services.databaseUrl).pathname.slice(1);
const backup = `${live}_backup`;

async function recover(code, env) {
  const run = perdure.cli(["recover"], env);
  assert.equal(await run.exited, code, run.stderr);
  return run.stdout + run.stderr;
}

const saves = ({ messages }) => (messages.at(-1).role === "tool" ? "Saved" : call("save", { key: "task" }));

async function park(key) {
  const session = await perdure.session([call("refund", { key }), "Refunded", "Checked"]);
  const { turnId } = await session.send("Refund");
  return { session, turnId, approvalId: (await session.until("approval.requested")).at(-1).approvalId };
}

test("after recover, nothing runs again, the old workflows end, and event ids are new", async () => {
  const [approved, stillParked] = [await park("approved"), await park("parked")];
  const parent = await perdure.session(() => "Heard");
  await perdure.main.kill("SIGTERM");
  // With no worker, the batch's task is first started after the backup.
  const replica = await perdure.addApi({ PERDURE_PORT: new URL(api.url).port });
  const tasks = [{ key: "a", prompt: "Save", model: `chat/${mock.script(saves).name}` }];
  const batch = await api.post("/v1/batches", { sessionId: parent.id, tasks });
  await replica.kill("SIGTERM");
  await eventually(() => server`create database ${server(backup)} template ${server(live)}`.catch(() => undefined));

  await perdure.restart();
  await api.post(`/v1/approvals/${approved.approvalId}`, { decision: "allow" });
  const lostEvent = (await approved.session.untilEnded(approved.turnId)).at(-1).id;
  assert.equal((await api.get(`/v1/batches/${batch.id}?wait=120`)).status, "completed");
  const forgotten = await park("forgotten");
  assert.match(await recover(1), /Stop every API and worker/);
  await perdure.main.kill("SIGTERM");

  await server`drop database ${server(live)} with (force)`;
  await server`alter database ${server(backup)} rename to ${server(live)}`;
  assert.match(await recover(1, { PERDURE_DATABASE_URL: process.env.TEST_DATABASE_URL }), /Could not read a Perdure/);
  assert.match(await recover(0), /batches: 1\n.*turns: \d/s);
  await perdure.restart();

  for (const { turnId } of [approved, stillParked]) assert.equal((await api.ended(turnId)).error.reason, "restored");
  const late = await api.send("POST", `/v1/approvals/${stillParked.approvalId}`, { decision: "allow" });
  assert.equal(late.status, 409);
  const workflow = (id) => temporal.workflow.getHandle(`turn/${id}`);
  await workflow(forgotten.turnId).signal("cancel");
  for (const { turnId } of [stillParked, forgotten]) {
    await eventually(async () => (await workflow(turnId).describe()).status.name !== "RUNNING");
  }

  assert.equal((await approved.session.ask("Did it work?")).text, "Checked");
  const resumed = await api.send("GET", `/v1/sessions/${approved.session.id}/events?after=${lostEvent}`);
  assert.equal((await readEvents(resumed, () => true))[0].type, "session.restored");
  const effects = () => ["approved", "parked", "forgotten", "task"].map((key) => mock.toolRuns(key).length);
  assert.deepEqual(effects(), [1, 0, 0, 1]);

  await api.post(`/v1/batches/${batch.id}/retry`, {});
  assert.equal((await api.get(`/v1/batches/${batch.id}?wait=120`)).status, "completed");
  assert.deepEqual(effects(), [1, 0, 0, 2]);
});
