import assert from "node:assert/strict";
import { mkdirSync, readFileSync, readlinkSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { automate, withStatus } from "../automations/support.ts";
import { startReceiver } from "../delivery/receiver.ts";
import { readEvents } from "../support/client.ts";
import { freePorts } from "../support/environment.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate } from "../support/wait.ts";

const receiver = await startReceiver();
const perdure = await startPerdure({ embedded: true, config: { web: { privateHosts: [receiver.host] } } });
after(() => (receiver.close(), perdure.close()));
const { api, mock, home, folder } = perdure;
const file = join(folder, "backup.tar.gz");

async function command(args, code = 0, env = {}) {
  const run = perdure.cli(args, env);
  assert.equal(await run.exited, code, run.stderr);
  return run.stdout + run.stderr;
}
const lastEvent = async (session, turnId) => (await session.untilEnded(turnId)).at(-1).id;

test("backup, wipe, restore: sessions are whole, and nothing that ran after the backup runs again", async () => {
  const held = gate();
  const saves = (key) => (seen) =>
    seen.messages.at(-1).role === "tool" ? "Saved" : held.pass().then(() => call("save", { key }));
  const whole = await perdure.session([call("write", { path: "a.txt", content: "kept" }), "Done", "Lost", "Back"], {
    profile: "coding",
    permissionMode: "trust",
  });
  await whole.ask("Write");
  const before = await whole.messages();
  const files = join(home, "workspaces", (await api.get(`/v1/sessions/${whole.id}`)).workspaceId, "files");
  symlinkSync("/nowhere", join(files, "link"));

  const running = await perdure.session(saves("turn"));
  const turns = [await running.send("Save it"), await running.send("And again", { mode: "queue" })];
  const parked = await perdure.session([call("refund", { key: "parked" }), "Refunded", "It may have gone through"]);
  turns.push(await parked.send("Refund"));
  const { approvalId } = (await parked.until("approval.requested")).at(-1);
  const parent = await perdure.session(() => "Heard");
  const model = `chat/${mock.script(saves("task")).name}`;
  const tasks = [
    { key: "a", prompt: "Save", model },
    { key: "b", prompt: "Save", model, dependsOn: ["a"] },
  ];
  const batch = await api.post("/v1/batches", { sessionId: parent.id, tasks });
  const automation = await automate(perdure, saves("run"), { overlap: "queue" });
  await automation.runNow();
  await automation.runNow();
  const ticking = await automate(perdure, () => "Tick", { catchUp: "all", schedule: { every: "2s" } });
  const hooked = api.with({ "x-perdure-user": "hooked" });
  const hook = receiver.endpoint(() => held.pass().then(() => 204));
  await hooked.post("/v1/webhooks", { url: hook.url, events: ["turn.ended"] });
  await (await perdure.session(["Hi"], { as: hooked })).ask("Go");
  await eventually(() => hook.posts.length);

  await command(["backup", file]);
  const backedUpAt = Date.now();
  assert.equal(statSync(file).mode & 0o077, 0);
  assert.match(await command(["restore", "--replace", file], 1), /already running/);
  assert.match(await command(["recover"], 1, { PERDURE_DATABASE_URL: perdure.services.databaseUrl }), /Stop every/);

  held.open();
  await api.post(`/v1/approvals/${approvalId}`, { decision: "allow" });
  const lostEvent = await lastEvent(whole, (await whole.ask("Later")).id);
  await Promise.all(turns.map(({ turnId }) => api.ended(turnId)));
  await api.get(`/v1/batches/${batch.id}?wait=120`);
  await automation.untilRuns((runs) => withStatus(runs, "completed").length === 2);
  const effects = () => ["turn", "parked", "task", "run"].map((key) => mock.toolRuns(key).length);
  assert.deepEqual(effects(), [2, 1, 2, 2]);
  const tickedAfter = (time) =>
    ticking.untilRuns((all) => withStatus(all, "completed").some((run) => Date.parse(run.dueAt) > time));
  const ticks = await tickedAfter(backedUpAt);
  await eventually(async () => (await hooked.get("/v1/deliveries")).items[0].status === "delivered");
  const posts = hook.posts.length;

  await perdure.main.kill("SIGTERM");
  rmSync(home, { recursive: true });
  await freePorts(home);
  assert.match(await command(["restore", file]), /outbox: 1\n.*automation runs: \d+\n.*batches: 1\n.*turns: \d/s);
  const restoredAt = Date.now();
  await perdure.restart();

  assert.deepEqual(await whole.messages(), before);
  assert.deepEqual(
    [readFileSync(join(files, "a.txt"), "utf8"), readlinkSync(join(files, "link"))],
    ["kept", "/nowhere"],
  );
  assert.equal((await whole.ask("Still there?")).status, "completed");
  const resumed = await api.send("GET", `/v1/sessions/${whole.id}/events?after=${lostEvent}`);
  const types = (await readEvents(resumed, ({ type }) => type === "turn.ended")).map(({ type }) => type);
  assert.deepEqual(types.slice(0, 2), ["session.restored", "turn.queued"]);

  for (const { turnId } of turns) assert.equal((await api.ended(turnId)).error.reason, "restored");
  assert.ok((await running.messages()).some(({ text }) => text === "And again"));
  await parked.ask("Did it work?");
  assert.match(JSON.stringify(parked.requests.at(-1).messages), /refund call is unknown.*restored from a backup/);
  const ended = await api.get(`/v1/batches/${batch.id}`);
  assert.deepEqual([ended.status, ...ended.tasks.map(({ error }) => error.reason)], ["failed", "restored", "restored"]);
  assert.deepEqual(
    (await automation.runs()).map(({ reason }) => reason),
    ["restored", "restored"],
  );
  assert.equal((await hooked.get("/v1/deliveries")).items[0].status, "failed");

  const runs = await tickedAfter(restoredAt);
  assert.ok(runs.some(({ status, reason }) => status === "missed" && reason === "restored"));
  for (const { id, dueAt, turnId } of runs)
    assert.ok(!turnId || ticks.every((run) => run.dueAt !== dueAt || run.id === id));
  assert.deepEqual([effects(), hook.posts.length], [[2, 1, 2, 2], posts]);
  await ticking.patch({ paused: true });
});

test("a stopped installation is backed up and recovered, and a bad restore leaves it as it was", async () => {
  const parked = await perdure.session([call("refund", { key: "second" })]);
  await parked.send("Refund");
  await parked.until("approval.requested");
  await perdure.main.kill("SIGTERM");
  const [second, cut] = [join(folder, "second.tar.gz"), join(folder, "cut.tar.gz")];
  writeFileSync(cut, readFileSync(file).subarray(0, 5000));
  mkdirSync(join(home, "marker"));
  assert.match(await command(["backup", file], 1), /exists already/);
  assert.match(await command(["restore", file], 1), /--replace/);
  assert.match(await command(["restore", "--replace", cut], 1), /not a whole Perdure backup/);
  assert.match(await command(["backup"], 1, { PERDURE_DATABASE_URL: "postgres://127.0.0.1/x" }), /perdure recover/);
  await command(["backup", second]);
  assert.match(await command(["recover"]), /turns: \d+/);
  const [, aside] = /turns: \d+\n.* is now in (.+)\.\n/.exec(await command(["restore", "--replace", second]));
  for (const place of [aside, home]) assert.ok(statSync(join(place, "marker")).isDirectory());
});
