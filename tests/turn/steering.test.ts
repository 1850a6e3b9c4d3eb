import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { apiClient, ofType, shownText } from "../support/client.ts";
import { call, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate, never } from "../support/wait.ts";

const perdure = await startPerdure();
after(perdure.close);
const { api, mock } = perdure;
const replica = apiClient((await perdure.addApi()).url);

/** A session whose first answer shows some text and then hangs. */
async function streaming(...laterReplies) {
  const session = await perdure.session([["So far", never], ...laterReplies]);
  const { turnId } = await session.send("First");
  await session.until("text.delta");
  return { session, turnId, elsewhere: replica.session(session.id) };
}

test("queued messages are answered in order, and each is unseen until its turn", async () => {
  const held = gate();
  const session = await perdure.session([[held.pass, "1"], "2", "3"]);
  const sent = [await session.send("a"), await session.send("b"), await replica.session(session.id).send("c")];
  await held.reached;
  assert.deepEqual(
    (await session.turns()).map(({ status }) => status),
    ["running", "queued", "queued"],
  );
  assert.deepEqual(
    (await session.messages()).map(({ pending }) => pending),
    [false, true, true],
  );
  held.open();
  await api.ended(sent[2].turnId);
  assert.deepEqual(session.requests.map(userTexts), [["a"], ["a", "b"], ["a", "b", "c"]]);
  assert.deepEqual(
    (await session.messages()).map(({ text }) => text),
    ["a", "1", "b", "2", "c", "3"],
  );
});

test("a steer from another replica aborts the request, and the same turn goes on", async () => {
  const { session, turnId, elsewhere } = await streaming(", now in French.");
  const steer = await elsewhere.send("In French", { mode: "steer" });
  const events = await session.untilEnded(turnId);
  await session.requests[0].closed;
  assert.equal(steer.turnId, turnId);
  assert.equal(shownText(events), "So far, now in French.");
  assert.deepEqual(
    ofType(events, "steer.applied").map(({ messageId }) => messageId),
    [steer.messageId],
  );
  assert.deepEqual(
    session.requests[1].messages.map(({ text }) => text),
    ["First", "So far", "In French"],
  );
});

test("a steer sent during a tool call reaches the next step", async () => {
  const held = gate();
  mock.onTool("flights", held.pass);
  const session = await perdure.session([call("save", { key: "flights" }), "Done"]);
  const { turnId } = await session.send("Find flights");
  await held.reached;
  await session.send("Direct only", { mode: "steer" });
  held.open("booked");
  await api.ended(turnId);
  assert.deepEqual(session.requests.map(userTexts), [["Find flights"], ["Find flights", "Direct only"]]);
  assert.deepEqual(toolOutputs(session.requests[1]), ["booked"]);
});

test("steers raced against the end of a turn reach the model once each", async () => {
  await Promise.all(
    [0, 1, 2, 3].map(async (lane) => {
      const session = await perdure.session(() => [() => sleep(5), "ok"]);
      const steers = [];
      for (let round = 0; round < 15; round++) {
        await session.send(`turn ${round}`);
        await sleep((round * 7 + lane * 3) % 60);
        steers.push(
          await (round % 2 ? session : replica.session(session.id)).send(`steer ${round}`, { mode: "steer" }),
        );
        await eventually(async () => (await session.turns()).every(({ status }) => status === "completed"));
      }
      const expected = steers.flatMap((_, round) => [`turn ${round}`, `steer ${round}`]);
      assert.deepEqual(userTexts(session.requests.at(-1)), expected);
      for (const { messageId, turnId } of steers) {
        assert.partialDeepStrictEqual(await api.get(`/v1/messages/${messageId}`), { turnId, pending: false });
      }
    }),
  );
});

test("a steer that a cancelled turn never took up becomes the next turn", async () => {
  mock.onTool("slow", never);
  const session = await perdure.session([call("save", { key: "slow" }), "Answered"]);
  const { turnId } = await session.send("Go");
  await eventually(() => mock.toolRuns("slow").length);
  const { messageId } = await session.send("Also this", { mode: "steer" });
  await api.post(`/v1/turns/${turnId}/cancel`);
  await api.ended(turnId);
  const message = await api.get(`/v1/messages/${messageId}`);
  assert.notEqual(message.turnId, turnId);
  assert.partialDeepStrictEqual(await api.ended(message.turnId), { text: "Answered", createdAt: message.createdAt });
});

test("an interrupt cancels the active turn, keeps its text, and goes ahead of the queue", async () => {
  const { session, turnId, elsewhere } = await streaming("Urgent done", "Queued done");
  const queued = await session.send("Queued");
  await elsewhere.send("Urgent", { mode: "interrupt" });
  await api.ended(queued.turnId);
  assert.partialDeepStrictEqual(await api.ended(turnId), { status: "cancelled", text: "So far" });
  assert.deepEqual(
    (await session.messages()).map(({ text }) => text),
    ["First", "So far", "Urgent", "Urgent done", "Queued", "Queued done"],
  );
});

test("what an interrupt overtakes is read with it, and not acted on before it", async () => {
  mock.onTool("overtaken", never);
  const session = await perdure.session([call("stubborn", { key: "overtaken" }), "Stopped"]);
  await session.send("Go");
  await eventually(() => mock.toolRuns("overtaken").length);
  await session.send("Also this", { mode: "steer" });
  await session.send("No, that", { mode: "interrupt" });
  assert.equal((await session.ask("Stop", { mode: "interrupt" })).text, "Stopped");
  assert.deepEqual(session.requests.map(userTexts), [["Go"], ["Go", "Also this", "No, that", "Stop"]]);
});

test("reject refuses a message while a turn is active, and stores nothing", async () => {
  const { session, turnId } = await streaming("Free now");
  const refused = await replica.request("POST", `/v1/sessions/${session.id}/messages`, {
    content: "No",
    mode: "reject",
  });
  assert.partialDeepStrictEqual(refused, { status: 409, body: { error: { code: "turn_active" } } });
  await replica.post(`/v1/turns/${turnId}/cancel`);
  await session.requests[0].closed;
  assert.equal((await session.ask("Yes", { mode: "reject" })).text, "Free now");
  assert.deepEqual(userTexts(session.requests[1]), ["First", "Yes"]);
});

test("a queued turn that is cancelled never reaches the model", async () => {
  const { session, turnId } = await streaming("Next");
  const queued = await session.send("Forget this");
  assert.equal((await api.post(`/v1/turns/${queued.turnId}/cancel`)).status, "cancelled");
  await api.post(`/v1/turns/${turnId}/cancel`);
  await session.ask("Second");
  assert.deepEqual(userTexts(session.requests[1]), ["First", "Second"]);
  assert.equal((await api.get(`/v1/sessions/${session.id}/export`)).messages[1].text, "Forget this");
});

test("cancelling between two calls leaves a history that Anthropic accepts, and neither runs again", async () => {
  mock.onTool("blocked", never);
  const first = [
    call("save", { key: "returns" }),
    call("stubborn", { key: "blocked" }),
    call("save", { key: "third" }),
  ];
  const session = await perdure.session([first, "Noted."], { provider: "anthropic" });
  const { turnId } = await session.send("Do them");
  await eventually(() => mock.toolRuns("blocked").length);
  await replica.post(`/v1/turns/${turnId}/cancel`);
  const events = await session.untilEnded(turnId);
  assert.deepEqual(
    ofType(events, "tool.finished").map(({ status }) => status),
    ["ok", "unknown", "error"],
  );
  assert.equal(events.at(-1).status, "cancelled");

  assert.equal((await session.ask("What happened?")).text, "Noted.");
  assert.match(
    toolOutputs(session.requests[1]).join("|"),
    /^did returns\|The outcome of this stubborn call is unknown.*\|.*did not run/,
  );
  assert.deepEqual(
    ["returns", "blocked", "third"].map((key) => mock.toolRuns(key).length),
    [1, 1, 0],
  );
});

test("stored messages start no turn, and join the conversation in the order they came", async () => {
  const held = gate();
  const session = await perdure.session([[held.pass, "Answer"], "Again"]);
  assert.equal((await session.send("Imported question", { mode: "store" })).turnId, null);
  await session.send("Imported answer", { mode: "store", role: "assistant" });
  await session.send("Question");
  await held.reached;
  await session.send("Staff reply", { mode: "store", role: "assistant" });
  const { turnId } = await session.send("Thanks");
  held.open();
  await api.ended(turnId);
  assert.deepEqual(
    session.requests[1].messages.map(({ text }) => text),
    ["Imported question", "Imported answer", "Question", "Answer", "Staff reply", "Thanks"],
  );
});

test("an operator can steer, queue, interrupt and cancel with the temporal CLI", async () => {
  const { session, turnId } = await streaming(["Steered", never], "Interrupted", ["Queued", never], ["Last", never]);
  const signal = (id, name, ...input) =>
    perdure.temporalCli("workflow", "signal", "-w", `turn/${id}`, "--name", name, ...input);
  await perdure.workflowOf(turnId);
  signal(turnId, "steer", "--input", '{"text":"Steer"}');
  await session.until(({ text }) => text === "Steered");
  signal(turnId, "queue", "--input", '"Queue"');
  signal(turnId, "interrupt", "--input", '"Interrupt"');
  const queued = (await session.until(({ text }) => text === "Queued")).at(-1).turnId;
  await perdure.workflowOf(queued);
  signal(queued, "cancel");
  await api.ended(queued);
  const last = await session.send("One more");
  await session.until(({ text }) => text === "Last");
  await perdure.workflowOf(last.turnId);
  perdure.temporalCli("workflow", "cancel", "-w", `turn/${last.turnId}`);
  await api.ended(last.turnId);

  assert.deepEqual(userTexts(session.requests[4]), ["First", "Steer", "Interrupt", "Queue", "One more"]);
  assert.deepEqual(
    (await session.turns()).map(({ status }) => status),
    ["cancelled", "cancelled", "completed", "cancelled"],
  );
});

test("a stream resumes from every event id, on either replica", async () => {
  const slowly = ["a", "b", "c"].flatMap((text) => [text, () => sleep(60)]);
  const session = await perdure.session([[...slowly, call("look", { key: "x" })], slowly]);
  const all = await replica.session(session.id).untilEnded((await session.send("Go")).turnId);
  assert.equal(shownText(all), "abcabc");
  for (const { id } of all.slice(0, -1)) {
    for (const each of [api, replica]) {
      assert.deepEqual(
        await each.events(session.id, ({ type }) => type === "turn.ended", { "last-event-id": id }),
        all.slice(id),
      );
    }
  }
});

test("deleting a session stops its turn and closes its workflow and its streams", async () => {
  const { session, turnId } = await streaming();
  const stream = await api.send("GET", `/v1/sessions/${session.id}/events`);
  assert.equal((await replica.request("DELETE", `/v1/sessions/${session.id}`)).status, 204);
  await Promise.all([session.requests[0].closed, stream.text()]);
  assert.equal(await (await perdure.workflowOf(turnId)).result(), "cancelled");
  assert.equal((await api.request("GET", `/v1/turns/${turnId}`)).status, 404);
});
