import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ofType, shownText } from "../support/client.ts";
import { freePort } from "../support/environment.ts";
import { call, hitsOutputLimit, breaksOff, refuses, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, never } from "../support/wait.ts";
import { openStream, startRawProvider } from "./raw-provider.ts";

const raw = await startRawProvider();
const rawProviders = {
  "raw-chat": { protocol: "openai-chat", baseUrl: raw.url, apiKey: "dummy" },
  "raw-anthropic": { protocol: "anthropic", baseUrl: raw.url, apiKey: "dummy" },
};
const closedUrl = `http://127.0.0.1:${await freePort()}`;
const perdure = await startPerdure({
  config: (mock) => ({
    providers: {
      ...rawProviders,
      bedrock: { protocol: "bedrock", baseUrl: mock.url, apiKey: "dummy" },
      closed: { protocol: "openai-chat", baseUrl: closedUrl },
    },
    routing: { priority: ["chat/spare"] },
    limits: { breakerFailures: 3 },
    agents: {
      alone: { fallbacks: [] },
      hurried: { fallbacks: [], maxWait: "1m" },
      own: {
        model: "chat/own",
        fallbacks: ["gemini/second"],
        temperature: 0.25,
        reasoningEffort: "low",
        maxOutputTokens: 77,
      },
    },
  }),
});
after(perdure.close);
after(raw.close);
const { api, mock } = perdure;

const spare = (replies) => mock.script(replies, "spare").requests;
const sessionOn = async (model, fields = {}) => api.session((await api.post("/v1/sessions", { model, ...fields })).id);
const requestsOf = async (turn) => (await api.get(`/v1/model-requests?turnId=${turn.id}`)).items;
const reasonsOf = async (turn) => (await requestsOf(turn)).map(({ reason }) => reason);
const cooldowns = async () => (await api.get("/v1/admin/cooldowns")).items;
const secondsUntil = (time, from) => (Date.parse(time) - Date.parse(from)) / 1000;

beforeEach(async () => {
  spare(() => "From the spare.");
  await api.request("DELETE", "/v1/admin/cooldowns");
});

test("the message's model comes first, then the agent's with its settings and fallbacks, then the session's", async () => {
  const own = mock.script(["Own.", refuses(404)], "own").requests;
  mock.script(["Second."], "second");
  const session = await perdure.session(["The session's."], { agent: "own" });
  const texts = [await session.ask("1", { model: "chat/spare" }), await session.ask("2"), await session.ask("3")];
  await api.request("PATCH", `/v1/sessions/${session.id}`, { agent: "main" });
  texts.push(await session.ask("4"), await (await sessionOn(null)).ask("5"));
  assert.deepEqual(
    texts.map(({ text }) => text),
    ["From the spare.", "Own.", "Second.", "The session's.", "From the spare."],
  );
  assert.partialDeepStrictEqual(own[0].body, { reasoning_effort: "low", max_tokens: 77 });
});

test("the fallback gets the tool results so far, repeats no side effect, and keeps the tool loop", async () => {
  const requests = spare((request) => {
    const done = toolOutputs(request).length;
    return [call("save", { key: "email" }), call("look", { key: "receipt" }), "Sent."][done];
  });
  for (const status of [429, 500]) {
    const key = `email ${status}`;
    const session = await perdure.session([call("save", { key }), refuses(status)], { provider: "anthropic" });
    const turn = await session.ask("Send it");
    assert.deepEqual([turn.text, mock.toolRuns(key).length, mock.toolRuns("email").length], ["Sent.", 1, 0]);
    assert.deepEqual([session.requests.length, toolOutputs(requests.at(-2))], [2, [`did ${key}`]]);
    assert.deepEqual(ofType(await session.untilEnded(turn.id), "turn.waiting"), []);
  }
});

test("a Retry-After of hours cools the model until then, for every worker, and no turn sleeps", async () => {
  const session = await perdure.session(() => refuses(429, "Rate limit reached.", { "retry-after": "11143" }));
  const first = await session.ask("One");
  const second = await session.ask("Two");
  assert.deepEqual([first.text, second.text, session.requests.length], ["From the spare.", "From the spare.", 1]);
  assert.partialDeepStrictEqual(await requestsOf(second), [{ model: "chat/spare", fallback: true, reason: null }]);
  const [{ state, reason, until }] = await cooldowns();
  assert.deepEqual([state, reason], ["cooling", "quota_exhausted"]);
  assert.ok(secondsUntil(until, first.createdAt) >= 11_143 && secondsUntil(until, first.endedAt) <= 11_143.001);
});

test("throttling that talks of tokens shortens nothing, and a real overflow is retried once on less", async () => {
  const questions = Array.from({ length: 10 }, (_, index) => `Question ${index}`);
  async function afterTenTurns(replies, fields) {
    const session = await perdure.session(replies, fields);
    for (const question of questions) {
      await session.send(question, { mode: "store" });
      await session.send("An answer", { mode: "store", role: "assistant" });
    }
    const turn = await session.ask("Last");
    return { ...session, turn, reasons: await reasonsOf(turn) };
  }
  const requests = spare(() => "Fine.");
  const throttled = await afterTenTurns([refuses(429, "Too many tokens, please wait before trying again.")], {
    provider: "bedrock",
  });
  assert.deepEqual(
    [throttled.reasons, userTexts(requests[0])],
    [
      ["rate_limit", null],
      [...questions, "Last"],
    ],
  );

  const overflow = refuses(400, "prompt is too long: 9 tokens > 8 maximum");
  const shortened = await afterTenTurns([overflow, "It fits."], {});
  const [notice, ...rest] = userTexts(shortened.requests[1]);
  assert.match(notice, /left out/);
  assert.ok(rest.length < 6);
  assert.deepEqual([shortened.turn.text, rest], ["It fits.", [...questions, "Last"].slice(-rest.length)]);
  assert.equal((await shortened.messages()).length, 22);

  const hopeless = await afterTenTurns(() => overflow, { agent: "alone" });
  assert.deepEqual([hopeless.turn.error.reason, hopeless.requests.length], ["context_overflow", 2]);
  const single = await perdure.session(() => overflow, { agent: "alone" });
  assert.deepEqual(await reasonsOf(await single.ask("Nothing can be left out")), ["context_overflow"]);
});

test("an overload inside a 200 goes to the fallback, which carries on from the text shown", async () => {
  const overloaded =
    'event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}\n\n';
  spare(() => "The answer is 42.");
  for (const shown of ["", "The answer "]) {
    raw.answer((response) => {
      const { writer } = openStream(response, "anthropic");
      response.end((shown && writer.start() + writer.text(shown)) + overloaded);
    });
    const session = await sessionOn("raw-anthropic/m");
    const turn = await session.ask("Well?");
    assert.deepEqual(
      [turn.text, shownText(await session.untilEnded(turn.id))],
      ["The answer is 42.", "The answer is 42."],
    );
    assert.deepEqual([await reasonsOf(turn), (await session.messages()).length], [["overloaded", null], 2]);
  }
});

test("a wrong key, model name or URL moves on at once, or fails with its cause", async () => {
  for (const [status, reason] of [
    [401, "auth"],
    [404, "model_not_found"],
  ] as const) {
    const backed = await perdure.session(() => refuses(status));
    assert.deepEqual(await reasonsOf(await backed.ask("Hi")), [reason, null]);
    const alone = await perdure.session([refuses(status), "Mended."], { agent: "alone" });
    assert.deepEqual([(await alone.ask("Hi")).error.reason, (await alone.ask("Hi")).text], [reason, "Mended."]);
  }
  assert.equal((await (await sessionOn("closed/m")).ask("Hi")).text, "From the spare.");
  const turn = await (await sessionOn("closed/m", { agent: "alone" })).ask("Hi");
  assert.deepEqual([turn.error.reason, (await requestsOf(turn)).length], ["server_error", 4]);
  assert.match((await requestsOf(turn))[0].error, /ECONNREFUSED/);
});

test("a tool call in a cut stream or at the output limit never runs, and an empty answer is none", async () => {
  const cut = call("save", { key: "cut off" });
  const session = await perdure.session([[cut, breaksOff], [], [cut, hitsOutputLimit], "Done."], { agent: "alone" });
  const turn = await session.ask("Save it");
  assert.deepEqual([turn.text, mock.toolRuns("cut off")], ["Done.", []]);
  assert.deepEqual(await reasonsOf(turn), ["server_error", "server_error", null, null]);
});

test("an answer of whitespace leaves nothing in the next one", async () => {
  const session = await perdure.session(["\n\n", "fine"], { agent: "alone" });
  const turn = await session.ask("Go");
  assert.deepEqual([turn.text, shownText(await session.untilEnded(turn.id))], ["fine", "fine"]);
});

test("the breaker opens after failures in a row, still allows a last resort, and closes on an answer", async () => {
  let isDown = true;
  const session = await perdure.session(() => (isDown ? refuses(500) : "Back."));
  for (let count = 0; count < 5; count++) assert.equal((await session.ask("Hi")).text, "From the spare.");
  assert.equal(session.requests.length, 3);
  assert.partialDeepStrictEqual(await cooldowns(), [{ state: "open", reason: "server_error", failures: 3 }]);

  isDown = false;
  spare(() => refuses(400));
  assert.deepEqual([(await session.ask("Hi")).text, await cooldowns()], ["Back.", []]);
});

test("a short Retry-After is waited out when nothing else may answer", async () => {
  const session = await perdure.session([refuses(429, "Slow down.", { "retry-after": "1" }), "Now."], {
    agent: "alone",
  });
  const turn = await session.ask("Hi");
  const [refused, answered] = await requestsOf(turn);
  assert.deepEqual([turn.text, refused.retryAfterMs], ["Now.", 1000]);
  assert.ok(secondsUntil(answered.createdAt, refused.createdAt) >= 1);
});

test("on quota, turns wait in their own language and say until when, and clearing the cooldown wakes them", async () => {
  const { name, requests } = mock.script((_, number) =>
    number === 0 ? refuses(429, "ACME's daily limit is used up.") : "At last.",
  );
  const parked = [];
  for (const [locale, words] of [
    ["de-AT", /Nutzungslimit/],
    ["zh", /使用上限/],
    ["fr", /usage limit/],
  ] as const) {
    const session = await sessionOn(`chat/${name}`, { agent: "alone", locale });
    const { turnId } = await session.send("Hi");
    const { message, until } = (await session.until("turn.waiting")).at(-1);
    const turn = await api.get(`/v1/turns/${turnId}`);
    assert.partialDeepStrictEqual(turn, { status: "waiting", waitingFor: "quota", until, waitMessage: message });
    assert.match(message, words);
    assert.ok(Math.abs(secondsUntil(until, (await cooldowns())[0].until)) < 30);
    parked.push(turn);
  }
  assert.ok(secondsUntil((await cooldowns())[0].until, parked[0].createdAt) >= 900);

  const hurried = await (await sessionOn(`chat/${name}`, { agent: "hurried", locale: "de" })).ask("Hi");
  assert.deepEqual([hurried.error.reason, await requestsOf(hurried), requests.length], ["quota_exhausted", [], 1]);
  assert.match(hurried.error.message, /später/);
  assert.equal((await api.post(`/v1/turns/${parked.pop().id}/cancel`)).status, "cancelled");

  const [listed, usage] = [perdure.cli(["cooldowns"]), await api.get(`/v1/admin/usage?by=&model=chat/${name}`)];
  await listed.exited;
  assert.match(listed.stdout, new RegExp(`^chat/${name}\tcooling\t.*\tquota_exhausted\t`));
  assert.equal(usage.items[0].quotaWaits, 3);
  assert.equal(await perdure.cli(["cooldowns", "clear", `chat/${name}`]).exited, 0);
  for (const { id, sessionId } of parked) {
    assert.partialDeepStrictEqual(await api.ended(id), { text: "At last.", waitMessage: null });
    assert.doesNotMatch(JSON.stringify(await api.session(sessionId).untilEnded(id)), /ACME/);
    const history = await perdure.historyOf(`turn/${id}`);
    const results = history.events.flatMap(
      (event) => event.activityTaskCompletedEventAttributes?.result?.payloads ?? [],
    );
    assert.doesNotMatch(results.map(({ data }) => Buffer.from(data ?? []).toString()).join(), /ACME/);
  }
});

test("a steer reaches a turn that waits for quota, which goes on by itself at the reset", async () => {
  const spent = refuses(429, "Tokens per day used up. Try again in 1s.");
  const reply = (request) => (userTexts(request).length > 1 ? "Both." : spent);
  const session = await perdure.session(reply, { agent: "alone" });
  const { turnId } = await session.send("First");
  assert.equal((await session.until("turn.waiting")).at(-1).waitingFor, "quota");
  await session.send("Second", { mode: "steer" });
  assert.deepEqual(
    [(await api.ended(turnId)).text, userTexts(session.requests.at(-1))],
    ["Both.", ["First", "Second"]],
  );
});

test("a locale must be a language tag", async () => {
  const { status, body } = await api.request("POST", "/v1/sessions", { locale: "de DE" });
  assert.deepEqual([status, body.error.message.split(":")[0]], [400, "locale"]);
});

// Last, because the other tests must not depend on an answer coming within a second.
test("keep-alives that the SDKs hide keep a stream alive, and silence goes to the fallback", async () => {
  perdure.writeConfig({
    providers: rawProviders,
    routing: { priority: ["chat/spare"] },
    limits: { modelIdleTimeout: "1s" },
  });
  await eventually(() => perdure.logs().includes("config reloaded"));
  raw.answer(async (response) => {
    const [protocol, beat] = response.req.url.includes("/messages")
      ? ["anthropic", 'event: ping\ndata: {"type":"ping"}\n\n']
      : ["openai-chat", ": keepalive\n\n"];
    const { writer, write } = openStream(response, protocol);
    for (let count = 0; count < 30; count++) await write(beat).then(() => sleep(50));
    response.end(writer.start() + writer.text("Slow but alive.") + writer.end());
  });
  const sessions = [
    await sessionOn("raw-chat/m"),
    await sessionOn("raw-anthropic/m"),
    await perdure.session([[never]]),
  ];
  const turns = await Promise.all(sessions.map((session) => session.ask("Hi")));
  assert.deepEqual(
    turns.map(({ text }) => text),
    ["Slow but alive.", "Slow but alive.", "From the spare."],
  );
  assert.deepEqual([raw.requests, await reasonsOf(turns[2])], [2, ["timeout", null]]);
});
