// What every runtime must do. Each test runs all the ways side by side, so that they share its restarts.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { ofType, shownText } from "../../support/client.ts";
import { call, refuses, thinks, toolOutputs, userTexts } from "../../support/mock/server.ts";
import { eventually, gate, never } from "../../support/wait.ts";
import { startWithEngines, ways } from "./support.ts";

const perdure = await startWithEngines({
  worker: false,
  config: { agents: { main: { instructions: "Be brief." }, backed: { fallbacks: ["chat/spare"] } } },
});
after(() => perdure.close());
const { api, mock } = perdure;
let worker = await perdure.addWorker();

async function replaceWorker() {
  await worker.kill();
  await eventually(() => perdure.engines().length === 0, "the engines to end with their worker");
  await eventually(() => readdirSync(join(perdure.home, "engines")).length === 0, "their homes to go");
  worker = await perdure.addWorker();
}

/** `check` gets a way's name, how to open a session that way, and `meet`, which runs an action once all have come to it. */
function contract(title, check) {
  test(title, { concurrency: true }, async (t) => {
    let coming = Object.keys(ways).length;
    const met = Promise.withResolvers();
    const meet = (action) => (--coming === 0 && met.resolve(action()), met.promise);
    const run = (way, fields) =>
      check({ way, meet, open: (replies, more) => perdure.session(replies, { ...fields, ...more }) }).catch((error) => {
        met.resolve();
        throw error;
      });
    await Promise.all(Object.entries(ways).map(([way, fields]) => t.test(way, () => run(way, fields))));
  });
}

const said = (request) => userTexts(request).join("\n");
const logOf = async ({ id }) =>
  perdure.sql`select reason, usage from model_requests where turn_id = ${id} order by ordinal`;

contract(
  "a tool turn streams, is journalled and is logged, and the next runs on another worker",
  async ({ way, open, meet }) => {
    const [a, b] = [`${way} a`, `${way} b`];
    const session = await open([
      [thinks("Hmm"), "Looking. ", call("look", { key: a }), call("save", { key: b })],
      ["All ", "done."],
      "Still here.",
    ]);
    const turn = await session.ask("Look it up");
    assert.deepEqual([turn.status, turn.text, turn.usage.inputTokens], ["completed", "Looking. All done.", 20]);
    const events = await session.untilEnded(turn.id);
    assert.deepEqual([shownText(events), ofType(events, "reasoning.delta")[0].text], [turn.text, "Hmm"]);
    assert.deepEqual(
      (await logOf(turn)).map(({ reason, usage }) => [reason, usage.outputTokens]),
      [
        [null, 5],
        [null, 5],
      ],
    );
    assert.deepEqual(
      [a, b].map((key) => mock.toolRuns(key).length),
      [1, 1],
    );
    const [, second] = session.requests;
    assert.match(second.system, /Be brief\./);
    assert.deepEqual(toolOutputs(second), [`did ${a}`, `did ${b}`]);
    assert.equal(second.messages[1].signatures.length, 1);
    assert.doesNotMatch(JSON.stringify(second.messages), /Carry on/);

    await meet(replaceWorker);
    assert.equal((await session.ask("And now?")).text, "Still here.");
    const { messages } = session.requests[2];
    assert.deepEqual(messages.slice(0, -2), second.messages);
    assert.deepEqual(
      messages.slice(-2).map(({ role }) => role),
      ["assistant", "user"],
    );
    assert.match(messages.at(-1).text, /And now\?/);
    const threads = perdure.front.received
      .filter(({ body }) => body.model === second.model)
      .map(({ headers }) => headers["x-claude-code-session-id"] ?? headers["thread-id"]);
    assert.equal(new Set(threads).size, ways[way].provider === "anthropic" ? 0 : 1);
  },
);

contract("a steer stops the answer, and the model goes on from what was shown", async ({ open }) => {
  const session = await open([["Flights via Oslo. ", never], "Direct ones."]);
  const { turnId } = await session.send("Find flights");
  await session.until("text.delta");
  await session.send("Direct only", { mode: "steer" });
  assert.equal((await api.ended(turnId)).text, "Flights via Oslo. Direct ones.");
  await session.requests[0].closed;
  assert.deepEqual(
    session.requests[1].messages.map(({ role }) => role),
    ["user", "assistant", "user"],
  );
  assert.match(said(session.requests[1]), /Find flights.*Direct only/s);
});

contract("a steer during a tool call reaches the next step, beside the result", async ({ way, open }) => {
  const [key, held] = [`${way} held`, gate()];
  mock.onTool(key, held.pass);
  const session = await open([call("save", { key }), "Noted."]);
  const { turnId } = await session.send("Save it");
  await held.reached;
  await session.send("And be quick", { mode: "steer" });
  held.open();
  assert.equal((await api.ended(turnId)).text, "Noted.");
  assert.deepEqual(toolOutputs(session.requests[1]), [`did ${key}`]);
  assert.match(session.requests[1].messages.at(-1).text, /And be quick/);
  assert.equal(session.requests[1].messages.filter(({ role }) => role === "assistant").length, 1);
});

contract("a cancel ends the request and the engine, and the session goes on", async ({ open, meet }) => {
  const session = await open([["Once upon ", never], "Hello."]);
  const { turnId } = await session.send("A long story");
  await session.until("text.delta");
  await api.post(`/v1/turns/${turnId}/cancel`);
  assert.equal((await api.ended(turnId)).status, "cancelled");
  await session.requests[0].closed;
  await meet(() => eventually(() => perdure.engines().length === 0));
  assert.equal((await session.ask("Hi")).text, "Hello.");
});

contract("an approval outlasts a restart, and its tool runs once", async ({ way, open, meet }) => {
  const key = `${way} refund`;
  const session = await open([call("refund", { key }), "Refunded."]);
  const { turnId } = await session.send("Refund it");
  const approval = await eventually(async () => (await api.get(`/v1/approvals?sessionId=${session.id}`)).items[0]);
  await meet(replaceWorker);
  assert.equal(mock.toolRuns(key).length, 0);
  await api.post(`/v1/approvals/${approval.id}`, { decision: "allow" });
  assert.equal((await api.ended(turnId)).text, "Refunded.");
  assert.deepEqual([mock.toolRuns(key).length, session.requests.length], [1, 2]);
  assert.deepEqual(toolOutputs(session.requests[1]), [`did ${key}`]);
});

contract("a worker that is killed in mid-tool repeats nothing", async ({ way, open, meet }) => {
  const [key, held] = [`${way} cut`, gate()];
  mock.onTool(key, held.pass);
  const session = await open([call("save", { key }), "It may have been saved."]);
  const { turnId } = await session.send("Save it");
  await held.reached;
  await meet(replaceWorker);
  assert.equal((await api.ended(turnId)).status, "completed");
  assert.deepEqual([mock.toolRuns(key).length, session.requests.length], [1, 2]);
  const [result] = (await session.messages()).find(({ role }) => role === "tool").parts;
  assert.equal(result.status, "unknown");
  assert.deepEqual(toolOutputs(session.requests[1]), [result.output]);
});

const spare = mock.script(() => "From the spare.", "spare");

contract("a spent quota cools down, and a native model takes over in mid-turn", async ({ way, open }) => {
  const key = `${way} quota`;
  const limit = way.startsWith("claude by")
    ? refuses(429, "This request would exceed your account's rate limit.", {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": String(Math.round(Date.now() / 1000) + 7200),
      })
    : refuses(429, "You have hit your usage limit. Try again in 2 hours.");
  const session = await open([call("save", { key }), limit], { agent: "backed" });
  const turn = await session.ask("Save it");
  assert.equal(turn.text, "From the spare.");
  assert.deepEqual(
    (await logOf(turn)).map(({ reason }) => reason),
    [null, "quota_exhausted", null],
  );
  assert.ok(spare.requests.some((request) => toolOutputs(request).includes(`did ${key}`)));
  assert.equal((await session.ask("Again")).text, "From the spare.");
  assert.deepEqual([mock.toolRuns(key).length, session.requests.length], [1, 2]);
});
