import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { startReceiver } from "../delivery/receiver.ts";
import { call, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate, never } from "../support/wait.ts";
import { automate, withStatus } from "./support.ts";

const receiver = await startReceiver();
const perdure = await startPerdure({
  config: { web: { privateHosts: [receiver.host] }, agents: { rev: { model: "chat/rev" } } },
});
after(() => (receiver.close(), perdure.close()));
const { api, mock } = perdure;

function heldTask(key = "a") {
  const held = gate();
  const { name, requests } = mock.script(() => [held.pass, "Result"]);
  return { held, requests, task: { key, prompt: "Work", model: `chat/${name}` } };
}
const batchesOf = async (as) => (await as.get("/v1/batches")).items;
const texts = async (job) => (await job.inbox()).map(({ text }) => text);

describe("work that is handed on", { concurrency: true }, () => {
  test("a run delivers a mentioned specialist's reply once, and the main agent's only if mentioned", async () => {
    const rev = mock.script(["Reviewed", "NO_REPLY", "Again"], "rev");
    const job = await automate(perdure, ["Mine"], { prompt: "@rev report" });
    async function run() {
      const { turnId } = await job.runNow();
      await job.as.ended(turnId);
      await job.as.get(`/v1/batches/${(await batchesOf(job.as))[0].id}?wait=60`);
      return (await job.runs()).at(-1).silent;
    }
    assert.deepEqual([await run(), await run()], [false, true]);
    assert.deepEqual([await texts(job), job.requests.length], [["Reviewed"], 0]);
    assert.match(userTexts(rev.requests[0]).join(), /run of an automation[^]*@rev report/);
    await job.patch({ prompt: "@main @rev report" });
    await run();
    assert.deepEqual((await texts(job)).toSorted(), ["Again", "Mine", "Reviewed"]);
  });

  test("deleting an automation cancels the batch of a run whose turn has ended", async () => {
    const { held, task } = heldTask();
    const job = await automate(perdure, [call("spawn_subagents", { tasks: [task] }), "Started"]);
    await job.as.ended((await job.runNow()).turnId);
    await held.reached;
    await job.as.request("DELETE", job.path);
    const [{ status, callbackTurnId }] = await batchesOf(job.as);
    assert.deepEqual([status, callbackTurnId], ["cancelled", null]);
  });

  test("a run overlaps the next until its batch and its callback have ended", async () => {
    const [{ held, task }, callback] = [heldTask(), gate()];
    const script = [call("spawn_subagents", { tasks: [task] }), "Started", [callback.pass, "First"], "Second"];
    const job = await automate(perdure, script);
    await job.as.ended((await job.runNow()).turnId);
    await job.patch({ schedule: { every: "1s" } });
    // A due time that a late firing passes over is missed, whatever overlaps it.
    const next = await eventually(async () => (await job.runs()).slice(1).find(({ status }) => status !== "missed"));
    assert.deepEqual([next.status, next.reason], ["skipped", "overlap"]);
    await job.patch({ paused: true });
    held.open();
    await callback.reached;
    assert.equal((await job.runNow()).turnId, null);
    callback.open();
    await job.untilRuns((all) => withStatus(all, "completed").length === 2);
    assert.deepEqual(await texts(job), ["First", "Second"]);
  });

  for (const how of ["is removed", "leaves"]) {
    test(`a member who ${how} has nothing left running in the room, and is sent nothing of it`, async () => {
      const [ann, userB] = ["ann", "userB"].map((name) => api.with({ "x-perdure-user": `${name}-${how.length}` }));
      const { name, requests } = mock.script((seen) =>
        /(Hi|Mine)$/.test(seen.messages.at(-1).text) ? "Hello" : [never],
      );
      const { id } = await ann.post("/v1/rooms", { model: `chat/${name}`, members: [`userB-${how.length}`] });
      await userB.post("/v1/webhooks", { url: receiver.endpoint().url });
      const automation = await userB.request("POST", "/v1/automations", {
        prompt: "Go",
        schedule: null,
        sessionId: id,
      });
      assert.equal(automation.status, 403);
      await userB.session(id).ask("Hi");
      const [first, second] = [heldTask("a"), heldTask("b")];
      const batch = await userB.post("/v1/batches", {
        sessionId: id,
        tasks: [first.task, second.task],
        concurrency: 1,
      });
      const sent = [await userB.session(id).send("Active"), await userB.session(id).send("Queued", { mode: "queue" })];
      await Promise.all([first.held.reached, eventually(() => requests.length === 2)]);
      const anns = await ann.session(id).send("Mine", { mode: "queue" });
      await userB.session(id).send("Steer", { mode: "steer" });

      if (how === "leaves") await userB.post(`/v1/rooms/${id}/leave`);
      else await ann.request("PATCH", `/v1/rooms/${id}`, { members: [] });
      for (const { turnId } of sent) assert.equal((await ann.ended(turnId)).status, "cancelled");
      assert.equal((await ann.ended(anns.turnId)).status, "completed");
      const { status, callbackTurnId } = await ann.get(`/v1/batches/${batch.id}?wait=60`);
      assert.deepEqual([status, callbackTurnId, second.requests.length], ["cancelled", null, 0]);
      assert.equal((await ann.session(id).turns()).length, 4);
      assert.deepEqual((await userB.get("/v1/deliveries")).items, []);
      assert.equal((await ann.request("POST", `/v1/batches/${batch.id}/retry`)).body.error.code, "former_member");
    });
  }
});
