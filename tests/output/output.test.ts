import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ofType, readEvents, shownText } from "../support/client.ts";
import { breaksOff, call, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, never } from "../support/wait.ts";

const perdure = await startPerdure();
const { api, mock } = perdure;
after(perdure.close);

const outputSchema = {
  type: "object",
  properties: { city: { type: "string" }, days: { $ref: "#/$defs/count" } },
  required: ["city"],
  $defs: { count: { type: "integer", minimum: 1 } },
};

test("a call in the text runs, and neither it nor the reasoning is shown or replayed", async () => {
  const written = '<tool_call>{"name":"current_time","arguments":{}}</tool_call>';
  const session = await perdure.session([["<thi", "nk>Hm.</think>\n", "One moment.\n", written], "It is late."]);
  const turn = await session.ask("When?");
  const events = await session.untilEnded(turn.id);
  assert.deepEqual([turn.text, shownText(events)], ["One moment.It is late.", "One moment.It is late."]);
  assert.equal(ofType(events, "tool.finished")[0].status, "ok");
  assert.doesNotMatch(JSON.stringify(session.requests[1].messages), /Hm\.|<tool_call>/);
});

test("a call in a stream that broke never runs", async () => {
  const session = await perdure.session([['So <tool_call>{"name":"current_time"}', breaksOff], "it goes."]);
  const turn = await session.ask("When?");
  assert.equal(turn.text, "So it goes.");
  assert.deepEqual(ofType(await session.untilEnded(turn.id), "tool.started"), []);
});

test("arguments that cannot be repaired go back to the model as an error", async () => {
  const session = await perdure.session([call("current_time", '{"a":1}{"a":2}'), "Sorry."]);
  await session.ask("When?");
  assert.match(toolOutputs(session.requests[1])[0], /not one whole object/);
});

test("an orphan closer cleans the stored text, and a known model's reasoning is never shown", async () => {
  const reply = ["I ponder.\n", "</think>\n", "Hello"];
  const session = await perdure.session([reply]);
  const turn = await session.ask("Hi");
  assert.deepEqual([turn.text, ofType(await session.untilEnded(turn.id), "step.finished")[0].text], ["Hello", "Hello"]);

  mock.script([reply], "DeepSeek-R1");
  const events = await readEvents(await api.send("POST", "/v1/chat", { content: "Hi", model: "chat/DeepSeek-R1" }));
  assert.equal(shownText(events), "Hello");
});

test("an invalid value is never shown, and the model is told what was wrong", async () => {
  const session = await perdure.session([
    "Oslo",
    '{"city":"Oslo","days":0}',
    'Here:\n```json\n{"city":"Oslo"}\n```',
    "Bye",
  ]);
  const turn = await session.ask("Where?", { outputSchema });
  assert.deepEqual([turn.status, turn.output, turn.text], ["completed", { city: "Oslo" }, '{"city":"Oslo"}']);
  assert.equal(shownText(await session.untilEnded(turn.id)), turn.text);
  assert.match(userTexts(session.requests[0])[0], /"minimum":1/);
  assert.match(userTexts(session.requests[2]).at(-1), /#\/days/);
  const { items } = await api.get(`/v1/model-requests?turnId=${turn.id}`);
  assert.deepEqual(
    items.map(({ reason }) => reason),
    ["invalid_output", "invalid_output", null],
  );

  const next = await session.ask("Thanks");
  assert.deepEqual([next.text, next.output], ["Bye", null]);
});

test("a value may follow tool calls and a broken stream, and keeps the tags in its strings", async () => {
  const value = { city: "<think>Oslo</think>" };
  const session = await perdure.session([
    ["Looking. ", call("current_time")],
    ['{"city":"Be', breaksOff],
    JSON.stringify(value),
  ]);
  const turn = await session.ask("Where?", { outputSchema });
  assert.deepEqual(turn.output, value);
  assert.equal(shownText(await session.untilEnded(turn.id)), `Looking. ${JSON.stringify(value)}`);
});

test("a steer drops the half-written value", async () => {
  const session = await perdure.session([['{"city":"Be', never], '{"city":"Oslo"}']);
  const { turnId } = await session.send("Where?", { outputSchema });
  await eventually(() => session.requests.length === 1, "the first request");
  await session.send("In Norway", { mode: "steer" });
  const turn = await api.ended(turnId);
  assert.deepEqual([turn.text, turn.output], ['{"city":"Oslo"}', { city: "Oslo" }]);
});

test("a turn that gets no valid value fails, and its resumption keeps the schema", async () => {
  let reply = "[]";
  const session = await perdure.session(() => reply);
  const turn = await session.ask("Where?", { outputSchema });
  assert.deepEqual([turn.status, turn.error.reason, turn.text, turn.output], ["failed", "invalid_output", "", null]);
  reply = '{"city":"Oslo"}';
  const resumed = await api.post(`/v1/admin/turns/${turn.id}/resume`);
  assert.deepEqual((await api.ended(resumed.id)).output, { city: "Oslo" });
});

test("a pattern that takes too long fails the attempt, and the worker goes on", async () => {
  const session = await perdure.session([JSON.stringify(`${"a".repeat(60)}!`), '"aa"']);
  const turn = await session.ask("Spell it", { outputSchema: { type: "string", pattern: "^(a+)+$" } });
  assert.equal(turn.output, "aa");
});

test("a bad schema is refused, with the place of its fault", async () => {
  for (const [body, fault] of [
    [{ outputSchema: "object" }, /^outputSchema/],
    [{ outputSchema: { properties: { a: { type: "text" } } } }, /^outputSchema\.properties\.a\.type/],
    [{ outputSchema: { pattern: "(" } }, /^outputSchema\.pattern/],
    [{ outputSchema: { items: { $ref: "#/$defs/gone" } } }, /^outputSchema: .*gone/],
    [{ outputSchema: { $ref: "other.json" } }, /^outputSchema\.\$ref/],
    [{ outputSchema: { $ref: "#" } }, /^outputSchema/],
    [{ outputSchema: { description: "a".repeat(70_000) } }, /^outputSchema: Must be at most/],
    [{ outputSchema, mode: "steer" }, /^outputSchema: /],
  ]) {
    const { id } = await api.post("/v1/sessions", {});
    const answer = await api.request("POST", `/v1/sessions/${id}/messages`, Object.assign(body, { content: "Hi" }));
    assert.equal(answer.status, 400);
    assert.match(answer.body.error.message, fault);
  }
});
