import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ofType, readEvents, shownText } from "../support/client.ts";
import { breaksOff, call, refuses, thinks, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate } from "../support/wait.ts";

const perdure = await startPerdure({
  config: { limits: { maxSteps: 6 }, agents: { main: { instructions: "Be brief." }, reader: { tools: ["look"] } } },
});
after(perdure.close);
const { api, mock } = perdure;

test("one call sends a message and streams its turn, tool call included", async () => {
  const { name, requests } = mock.script([[thinks("Hm."), "Let me look. ", call("look", { key: "a" })], "Found it."]);
  const events = await readEvents(await api.send("POST", "/v1/chat", { content: "Find a", model: `chat/${name}` }));

  assert.deepEqual(
    events.map(({ id, type }) => `${id} ${type}`),
    ["turn.queued", "turn.started", "reasoning.delta", "text.delta", "step.finished", "tool.started", "tool.finished"]
      .concat(["text.delta", "step.finished", "turn.ended"])
      .map((type, index) => `${index + 1} ${type}`),
  );
  assert.partialDeepStrictEqual(events[6], { name: "look", status: "ok", output: "did a", callId: events[5].callId });
  assert.equal(requests[0].system, "Be brief.");
  assert.partialDeepStrictEqual(await api.get(`/v1/turns/${events[0].turnId}`), {
    status: "completed",
    text: "Let me look. Found it.",
    error: null,
    usage: { inputTokens: 20, outputTokens: 10, cacheReadTokens: null },
    workflowId: `turn/${events[0].turnId}`,
  });
  const messages = await api.session(events[0].sessionId).messages();
  assert.deepEqual(
    messages.map(({ role, text }) => [role, text]),
    [
      ["user", "Find a"],
      ["assistant", "Let me look. "],
      ["tool", ""],
      ["assistant", "Found it."],
    ],
  );
});

test("each request extends the one before it byte for byte", async () => {
  const session = await perdure.session([
    call("look", '{"z":1,"key":"b"}'),
    "One.",
    call("look", { key: "c" }),
    "Two.",
  ]);
  await session.ask("First");
  await session.ask("Second");
  const sent = session.requests.map(({ body }) => JSON.stringify(body.messages).slice(0, -1));
  assert.equal(sent.length, 4);
  for (const [index, request] of sent.entries()) assert.ok(request.startsWith(sent[index - 1] ?? ""));
});

test("an agent is shown, and may use, only the tools that it lists", async () => {
  const session = await perdure.session([call("save", { key: "unlisted" }), "Oh."], { agent: "reader" });
  await session.ask("Save it");
  assert.deepEqual(session.requests[0].tools, ["look"]);
  assert.deepEqual(toolOutputs(session.requests[1]), ['There is no tool named "save" that you can use.']);
  assert.deepEqual(mock.toolRuns("unlisted"), []);
});

test("at the step budget the model gets one last step, and the turn can be resumed", async () => {
  const session = await perdure.session((request, number) => {
    if (!request.mayCallTools) return ["Half done.", call("save", { key: "too late" })];
    return number < 7 ? call("look", { key: `page ${number}` }) : " All done.";
  });
  const turn = await session.ask("Read everything");
  assert.partialDeepStrictEqual(turn, { status: "failed", text: "Half done.", error: { reason: "step_limit" } });
  assert.equal(session.requests.length, 7);
  assert.match(userTexts(session.requests[6]).at(-1), /limit of 6 steps/);
  assert.deepEqual(mock.toolRuns("too late"), []);

  const resumed = await api.post(`/v1/admin/turns/${turn.id}/resume`);
  assert.partialDeepStrictEqual(await api.ended(resumed.id), {
    status: "completed",
    text: " All done.",
    resumes: turn.id,
  });
});

test("a model that repeats a call is stopped, but one that polls a changing result is not", async () => {
  const stuck = await perdure.session(({ mayCallTools }) => (mayCallTools ? call("look", { key: "same" }) : "Stuck."));
  assert.partialDeepStrictEqual(await stuck.ask("Go"), { text: "Stuck.", error: { reason: "repeated_calls" } });
  assert.equal(mock.toolRuns("same").length, 4);

  mock.onTool("progress", () => `${mock.toolRuns("progress").length}0%`);
  const polling = await perdure.session((_, number) => (number < 5 ? call("look", { key: "progress" }) : "Half way."));
  assert.equal((await polling.ask("Go")).status, "completed");
});

test("a failure in a later step retries that step only, and carries on from the text that was shown", async () => {
  const session = await perdure.session([
    call("save", { key: "once" }),
    refuses(500),
    ["The order is ", breaksOff],
    ["The order ", "is saved."],
  ]);
  const turn = await session.ask("Save it");
  const events = await session.untilEnded(turn.id);
  assert.deepEqual([turn.text, shownText(events)], ["The order is saved.", "The order is saved."]);
  assert.deepEqual(
    ofType(events, "turn.waiting").map(({ waitingFor }) => waitingFor),
    ["retry", "retry"],
  );
  assert.equal(session.requests[3].messages.at(-2).text, "The order is ");
  assert.equal(mock.toolRuns("once").length, 1);
});

test("a failed turn names the cause without the key, and resumes from its journal", async () => {
  const session = await perdure.session([
    call("save", { key: "kept" }),
    refuses(401, "Bad key dummy-chat-key"),
    "Saved.",
  ]);
  const turn = await session.ask("Save it");
  assert.partialDeepStrictEqual(turn, { status: "failed", error: { reason: "auth" } });
  const logged = new RegExp(`"sessionId":"${session.id}","turnId":"${turn.id}".*Bad key \\[secret\\]`);
  await eventually(() => logged.test(perdure.logs()));
  assert.ok(!(JSON.stringify(turn) + perdure.logs()).includes("dummy-chat-key"));

  const resumed = await api.post(`/v1/admin/turns/${turn.id}/resume`);
  assert.equal((await api.ended(resumed.id)).text, "Saved.");
  assert.deepEqual(toolOutputs(session.requests[2]), ["did kept"]);
  assert.equal(mock.toolRuns("kept").length, 1);
  const again = (id) => api.request("POST", `/v1/admin/turns/${id}/resume`);
  assert.equal((await again(turn.id)).body.error.code, "session_moved_on");
  assert.equal((await again(resumed.id)).body.error.code, "not_failed");
});

test("a stream that keeps breaking is never stored as an answer", async () => {
  const session = await perdure.session(() => breaksOff);
  assert.partialDeepStrictEqual(await session.ask("Hi"), { status: "failed", error: { reason: "server_error" } });
  assert.deepEqual(
    (await session.messages()).map(({ role }) => role),
    ["user"],
  );
});

test("NUL and lone surrogates lose no turn, and an emoji split over two deltas is whole", async () => {
  mock.onTool("dirty", () => "a\0b\udc00");
  const session = await perdure.session([["x\0y\ud800 ", "\ud83d", "\ude00", call("look", { key: "dir\0ty" })], "!"]);
  const turn = await session.ask("in\0put\ud800");
  assert.partialDeepStrictEqual(turn, { status: "completed", text: "xy 😀!" });
  assert.equal(shownText(await session.untilEnded(turn.id)), "xy 😀!");
  assert.deepEqual([userTexts(session.requests[1]), toolOutputs(session.requests[1])], [["input"], ["ab"]]);
});

test("a client that disconnects does not cancel its turn", async () => {
  const held = gate();
  const { name } = mock.script([["Still ", held.pass, "here."]]);
  const response = await api.send("POST", "/v1/chat", { content: "Hi", model: `chat/${name}` });
  const [{ turnId }] = await readEvents(response, ({ type }) => type === "text.delta");
  held.open();
  assert.partialDeepStrictEqual(await api.ended(turnId), { status: "completed", text: "Still here." });
});
