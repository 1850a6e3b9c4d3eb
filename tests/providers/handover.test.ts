import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ofType } from "../support/client.ts";
import { call, refuses, sendsRaw, thinks, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";

const providers = ["chat", "responses", "anthropic", "gemini", "bedrock", "ollama"];
const pairs = providers.flatMap((from) =>
  providers.filter((to) => to !== from).map((to) => ({ from, to, agent: `${from}_${to}` })),
);
const agents = pairs.map(({ from, to, agent }) => [
  agent,
  { model: `${from}/${agent}_first`, fallbacks: [`${to}/${agent}_second`], reasoningEffort: "low", temperature: 0.5 },
]);
const perdure = await startPerdure({ config: { agents: Object.fromEntries(agents) } });
after(perdure.close);
const { api, mock } = perdure;

for (const provider of providers) {
  test(`${provider} streams reasoning, parallel calls and usage, and any provider carries the session on`, async () => {
    const calls = [call("look", { key: "a" }), call("look", { key: "b" })];
    const session = await perdure.session([[thinks("Two things."), "Looking. ", ...calls], calls, "Done."], {
      provider,
    });
    const turn = await session.ask("Go");
    assert.partialDeepStrictEqual(turn, {
      status: "completed",
      text: "Looking. Done.",
      usage: { inputTokens: 30, outputTokens: 15 },
    });
    assert.equal(ofType(await session.untilEnded(turn.id), "reasoning.delta")[0].text, "Two things.");
    const signs = !["chat", "ollama"].includes(provider);
    assert.equal(session.requests[1].messages[1].signatures.length > 0, signs);
    if (!signs) assert.match(JSON.stringify(session.requests[1].body), /Two things/);
    assert.match(JSON.stringify(session.requests[0].headers), new RegExp(`dummy-${provider}-key`));

    for (const next of providers) {
      const { name, requests } = mock.script([[thinks("Mine."), `${next} here.`]]);
      assert.equal((await session.ask("And you?", { model: `${next}/${name}` })).text, `${next} here.`);
      assert.deepEqual(toolOutputs(requests[0]), ["did a", "did b", "did a", "did b"]);
      assert.doesNotMatch(JSON.stringify(requests[0].body), /Two things|Mine/);
    }
  });
}

for (const { from, to, agent } of pairs) {
  test(`${from} hands a tool loop over to ${to}`, async () => {
    const [a, b, c] = ["a", "b", "c"].map((letter) => `${agent} ${letter}`);
    const asks = [thinks("First thoughts."), "Saving. ", call("save", { key: a }), call("look", { key: b })];
    mock.script([asks, refuses(402, "Insufficient balance.")], `${agent}_first`);
    const { requests } = mock.script(
      [[thinks("Second thoughts."), call("save", { key: c })], "Done."],
      `${agent}_second`,
    );
    const turn = await api.session((await api.post("/v1/sessions", { agent })).id).ask("Go");
    assert.partialDeepStrictEqual(turn, { error: null, text: "Saving. Done." });
    assert.deepEqual(requests.map(toolOutputs), [
      [`did ${a}`, `did ${b}`],
      [`did ${a}`, `did ${b}`, `did ${c}`],
    ]);
    assert.deepEqual(
      [a, b, c].map((key) => mock.toolRuns(key).length),
      [1, 1, 1],
    );
    assert.doesNotMatch(JSON.stringify(requests[1].body), /First thoughts/);
  });
}

test("a model gets its own signed thinking back, and never another's", async () => {
  const reply = (name) => [thinks(` ${name} <think>ponders</think>\n`), `${name} answers.`];
  const a = mock.script([[...reply("A"), call("look", { key: "x" })], reply("A"), reply("A")]);
  const b = mock.script([reply("B")]);
  const session = await perdure.session([]);
  for (const { name } of [a, b, a])
    assert.equal((await session.ask("Go", { model: `anthropic/${name}` })).status, "completed");
  assert.deepEqual(a.requests[1].body.messages[1].content[0], {
    type: "thinking",
    thinking: " A <think>ponders</think>\n",
    signature: btoa(`signed by ${a.name}`),
  });
  assert.doesNotMatch(JSON.stringify(b.requests[0].body.messages), /ponders|signature/);
  assert.doesNotMatch(JSON.stringify(a.requests[2].body.messages), /B <think>/);
});

function atIndexZero(id, key) {
  const piece = { index: 0, id, function: { name: "save", arguments: JSON.stringify({ key }) } };
  return sendsRaw(`data: ${JSON.stringify({ choices: [{ delta: { tool_calls: [piece] } }] })}\n\n`);
}

test("two calls that share a stream index each run with their own arguments", async () => {
  const session = await perdure.session([[atIndexZero("one", "May 1"), atIndexZero("two", "May 2")], "Added."]);
  await session.ask("Add both");
  assert.deepEqual(toolOutputs(session.requests[1]), ["did May 1", "did May 2"]);
});

test("two argument objects under one id run nothing, and the model is told", async () => {
  const session = await perdure.session([[atIndexZero("one", "June 1"), atIndexZero("one", "June 2")], "Sorry."]);
  assert.equal((await session.ask("Add both")).text, "Sorry.");
  assert.match(toolOutputs(session.requests[1]).join(), /not valid/);
  assert.deepEqual([...mock.toolRuns("June 1"), ...mock.toolRuns("June 2")], []);
});
