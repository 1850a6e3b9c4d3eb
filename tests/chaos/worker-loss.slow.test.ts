import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ofType, shownText } from "../support/client.ts";
import { call, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate, never } from "../support/wait.ts";

const perdure = await startPerdure({ worker: false });
after(perdure.close);
const { api, mock } = perdure;

const workers = [];
const addWorker = async () => workers[workers.push(await perdure.addWorker()) - 1];
afterEach(() => Promise.all(workers.splice(0).map((worker) => worker.kill())));

const snapshot = (id) =>
  Promise.all([
    api.get(`/v1/sessions/${id}/export`),
    perdure.sql`select * from events where session_id = ${id} order by sequence`,
  ]);

test("a worker killed in mid-stream is replaced, and no text is shown twice", async () => {
  const worker = await addWorker();
  const session = await perdure.session([
    ["Once upon ", never],
    ["Once ", "upon a time."],
  ]);
  const { turnId } = await session.send("Tell a story");
  const live = session.untilEnded(turnId);
  await session.until("text.delta");
  await addWorker();
  await worker.kill();
  assert.equal(shownText(await live), "Once upon a time.");
  assert.partialDeepStrictEqual(await api.ended(turnId), { status: "completed", text: "Once upon a time." });
});

test("after a worker is killed in mid-tool, only a call that is safe to repeat runs again", async () => {
  const worker = await addWorker();
  const tools = ["save", "charge", "look"];
  const runs = await Promise.all(
    tools.map(async (key) => {
      mock.onTool(key, () => (mock.toolRuns(key).length === 1 ? never() : "second run"));
      const session = await perdure.session([[call("save", { key: `before ${key}` }), call(key, { key })], "Done"]);
      return { session, ...(await session.send("Go")) };
    }),
  );
  await eventually(() => tools.every((key) => mock.toolRuns(key).length === 1));
  await worker.kill();
  await addWorker();

  for (const { turnId } of runs) assert.equal((await api.ended(turnId)).status, "completed");
  const [saved, charged, looked] = runs.map(({ session }) => toolOutputs(session.requests[1]));
  assert.equal(saved[0], "did before save");
  assert.match(saved[1], /outcome of this save call is unknown/);
  assert.deepEqual([charged[1], looked[1]], ["second run", "second run"]);
  assert.deepEqual(
    tools.map((key) => [mock.toolRuns(`before ${key}`).length, mock.toolRuns(key).length]),
    [
      [1, 1],
      [1, 2],
      [1, 2],
    ],
  );
  assert.deepEqual(mock.toolRuns("charge")[1], mock.toolRuns("charge")[0]);
  assert.equal(ofType(await runs[1].session.untilEnded(runs[1].turnId), "tool.started").length, 2);
});

test("a frozen worker that wakes after its takeover changes nothing", async () => {
  const worker = await addWorker();
  const [stream, tool, takeover] = [gate(), gate(), gate()];
  mock.onTool("frozen", tool.pass);
  const streaming = await perdure.session([
    ["Begun ", stream.pass, "by the zombie", call("save", { key: "zombie" })],
    ["and", takeover.pass, " ended."],
  ]);
  const working = await perdure.session([call("save", { key: "frozen" }), "Done"]);
  const turns = [await streaming.send("Go"), await working.send("Go")];
  await Promise.all([streaming.until(({ text }) => text?.endsWith(" ")), tool.reached]);
  worker.child.kill("SIGSTOP");
  await addWorker();
  await Promise.all([streaming.until(({ text }) => text === "and"), api.ended(turns[1].turnId)]);

  // One turn is still running when the old worker wakes, and the other has ended.
  const before = await Promise.all([snapshot(streaming.id), snapshot(working.id)]);
  stream.open();
  tool.open("the zombie's result");
  worker.child.kill("SIGCONT");
  await sleep(1000);
  assert.equal(await worker.kill("SIGTERM"), 0);
  assert.deepEqual(await Promise.all([snapshot(streaming.id), snapshot(working.id)]), before);

  takeover.open();
  assert.equal((await api.ended(turns[0].turnId)).text, "Begun and ended.");
  assert.deepEqual([mock.toolRuns("zombie").length, mock.toolRuns("frozen").length], [0, 1]);
});

test("a turn is cancelled even though its tool's worker is dead", async () => {
  const worker = await addWorker();
  mock.onTool("orphan", never);
  const session = await perdure.session([call("save", { key: "orphan" })]);
  const { turnId } = await session.send("Go");
  await eventually(() => mock.toolRuns("orphan").length);
  await worker.kill();
  await api.post(`/v1/turns/${turnId}/cancel`);
  const events = await session.untilEnded(turnId);
  assert.deepEqual(
    events.slice(-2).map(({ status }) => status),
    ["unknown", "cancelled"],
  );
});

test("SIGTERM lets a running tool finish, and hands a stream on", async () => {
  const worker = await addWorker();
  const held = gate();
  mock.onTool("draining", held.pass);
  const working = await perdure.session([call("save", { key: "draining" }), "Done"]);
  const streaming = await perdure.session([["Half ", never], "and half."]);
  const turns = [await working.send("Go"), await streaming.send("Go")];
  await Promise.all([held.reached, streaming.until("text.delta")]);
  const exited = worker.kill("SIGTERM");
  await addWorker();
  assert.equal((await api.ended(turns[1].turnId)).text, "Half and half.");
  held.open("finished in time");
  assert.equal(await exited, 0);
  await api.ended(turns[0].turnId);
  assert.deepEqual(toolOutputs(working.requests[1]), ["finished in time"]);
});
