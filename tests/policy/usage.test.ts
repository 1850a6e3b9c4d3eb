import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { askModel } from "../../activities/routing/ask-model.ts";
import { backgroundModel } from "../../activities/routing/models.ts";
import { connectPostgres } from "../../infra/postgres/connect.ts";
import { configSchema } from "../../schema/config.ts";
import { printed, userKey } from "../api/callers.ts";
import { call, refuses, usesCache } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate, never } from "../support/wait.ts";
import { clearOfMidnight } from "./midnight.ts";

// Every reply counts 10 tokens in and 5 out, which on `priced/m` cost $0.02.
const config = (budgets) => (mock) => ({
  providers: {
    priced: {
      protocol: "openai-chat",
      baseUrl: `${mock.url}/v1`,
      models: { m: { price: { input: 1000, output: 2000, cacheRead: 0 } } },
    },
  },
  agents: { backed: { fallbacks: ["priced/m"] } },
  budgets,
});
const perdure = await startPerdure({
  config: config({
    turn: { tokens: 45 },
    userPerDay: { tokens: 100 },
    users: { thrifty: { usd: 0.03 }, vip: {}, rogue: {} },
  }),
});
after(perdure.close);
beforeEach(clearOfMidnight);
const { api, mock } = perdure;

const user = (userId) => userKey(perdure, userId);
const items = async (path, as = api) => (await as.get(path)).items;

test("each attempt has a row, only the admin reads the provider's words, and totals outlive the session", async () => {
  const ann = await user("ann");
  mock.script([["Hello.", usesCache(4, 0)]], "m");
  const replies = [call("look", { key: "a" }), refuses(402, "ACME owes us, dummy-chat-key")];
  const session = await perdure.session(replies, { as: ann, agent: "backed" });
  const turn = await session.ask("Hi");

  const logged = await items(`/v1/admin/model-requests?turnId=${turn.id}`);
  assert.equal(logged.length, 3);
  assert.partialDeepStrictEqual(logged, [
    { step: 1, purpose: "answer", reason: null, costUsd: null, deadlineMs: 75_000, userId: "ann", running: false },
    { step: 2, reason: "billing", httpStatus: 402, error: "HTTP 402: ACME owes us, [secret]", usage: null },
    {
      step: 2,
      model: "priced/m",
      fallback: true,
      reason: null,
      costUsd: 0.016,
      usage: { inputTokens: 10, cacheReadTokens: 4 },
    },
  ]);
  assert.match(logged[1].hint, /credit/);
  assert.ok(logged[2].durationMs >= logged[2].firstOutputMs && logged[1].firstOutputMs === null);
  assert.deepEqual(
    await items("/v1/model-requests", ann),
    logged.map((item) => ({ ...item, error: null, hint: null })),
  );
  assert.deepEqual(await items("/v1/admin/model-requests?reason=billing&userId=ann"), [logged[1]]);
  const stranger = await user("stranger");
  assert.deepEqual(
    [await items(`/v1/model-requests?turnId=${turn.id}`, stranger), await items("/v1/usage", stranger)],
    [[], []],
  );

  await ann.request("DELETE", `/v1/sessions/${session.id}`);
  assert.deepEqual(await items("/v1/admin/model-requests?userId=ann"), []);
  const total = {
    requests: 3,
    failures: 1,
    fallbacks: 1,
    inputTokens: 20,
    outputTokens: 10,
    cacheReadTokens: 4,
    costUsd: 0.016,
  };
  assert.partialDeepStrictEqual(await items("/v1/usage?by=", ann), [total]);
  assert.partialDeepStrictEqual(await items("/v1/admin/usage?by="), [total]);
  assert.partialDeepStrictEqual(await items("/v1/admin/usage?model=priced/m&from=2020-01-01"), [
    { userId: "ann", requests: 1 },
  ]);
  assert.deepEqual(await items("/v1/admin/usage?to=2020-01-01"), []);
  for (const query of ["by=colour", "from=yesterday"])
    assert.equal((await ann.request("GET", `/v1/usage?${query}`)).status, 400);

  assert.equal(
    (await printed(perdure, ["usage", "--by", "user"])).split("\n")[1],
    "*\tann\t*\t3\t1\t1\t0\t20\t10\t0.016",
  );
});

test("an answer is charged although its session is deleted under it, and its prompt is not kept", async () => {
  const hasty = await user("hasty");
  const session = await perdure.session([["Half an answer ", never]], { as: hasty });
  await session.send("Hi");
  await eventually(
    async () =>
      (await perdure.sql`select from events where session_id = ${session.id} and type = 'text.delta'`).length > 0,
  );
  await hasty.request("DELETE", `/v1/sessions/${session.id}`);
  const charged = () => perdure.sql`select from usage_totals where user_id = 'hasty' and charged_tokens > 0`;
  await eventually(async () => (await charged()).length > 0);
  assert.deepEqual(
    [...(await perdure.sql`select session_id, recipe, reason from model_requests where user_id = 'hasty'`)],
    [{ session_id: null, recipe: null, reason: "interrupted" }],
  );
});

test("perdure run tells the operator the real error and its fix", async () => {
  const { name } = mock.script([refuses(401, "That key is revoked")]);
  const run = perdure.cli(["run", "--model", `chat/${name}`, "Hi"]);
  assert.equal(await run.exited, 1);
  assert.match(run.stderr, /\(auth\): HTTP 401: That key is revoked\n.*apiKey/);
});

test("a turn stops before the call that its budget no longer allows", async () => {
  const session = await perdure.session((_, number) => call("look", { key: `page ${number}` }), {
    as: await user("vip"),
    locale: "de",
  });
  for (const sent of [3, 6, 9]) {
    const { error } = await session.ask("Read on");
    assert.deepEqual(
      [error, session.requests.length],
      [{ reason: "budget_exceeded", message: "Das Nutzungsbudget ist aufgebraucht." }, sent],
    );
  }
  assert.equal((await items("/v1/admin/model-requests?userId=vip")).length, 9);
  await eventually(() => perdure.logs().includes("budgets.turn.tokens is 45; 45 are spent"));
});

test("a user's day is budgeted in money across sessions, and nobody else is held up", async () => {
  mock.script(() => "Yes.", "m");
  const ask = async (as) =>
    (await as.session((await as.post("/v1/sessions", { model: "priced/m" })).id).ask("Hi")).status;
  const thrifty = await user("thrifty");
  assert.deepEqual(
    [await ask(thrifty), await ask(thrifty), await ask(thrifty), await ask(await user("other"))],
    ["completed", "completed", "failed", "completed"],
  );
});

test("an answer that is cancelled before its usage comes is logged, and counts by estimate", async () => {
  const quitter = await user("quitter");
  const session = await perdure.session(() => ["word ".repeat(100), never], { as: quitter });
  const { turnId } = await session.send("Hi");
  await session.until("text.delta");
  const row = async () => (await items(`/v1/model-requests?turnId=${turnId}`, quitter))[0];
  assert.partialDeepStrictEqual(await row(), { running: true, reason: null });
  await quitter.post(`/v1/turns/${turnId}/cancel`);
  await eventually(async () => (await row()).durationMs !== null);
  assert.partialDeepStrictEqual(await row(), { running: false, reason: "interrupted", usage: null });
  assert.equal((await session.ask("Again")).error.reason, "budget_exceeded");
});

test("a background call is logged and budgeted, keeps to cooldowns, and has a deadline for the whole", async (t) => {
  const sql = connectPostgres(perdure.services.databaseUrl);
  t.after(() => sql.end());
  const current = configSchema.parse({
    providers: { chat: { protocol: "openai-chat", baseUrl: `${mock.url}/v1` } },
    routing: { priority: ["chat/large"], background: "chat/cheap" },
    budgets: { userPerDay: { tokens: 30 } },
  });
  const model = backgroundModel(current, { agent: "main", model: "chat/large", sessionModel: null });
  const request = { messages: [{ role: "user", parts: [{ type: "text", text: "A title?" }] }] };
  const ask = (fields = {}, limits = {}) => {
    const backend = { db: { sql }, config: { current: { ...current, limits: { ...current.limits, ...limits } } } };
    return askModel(backend, { purpose: "title", userId: "quiet", model, request, ...fields }).then(
      ({ text }) => text,
      ({ reason }) => reason,
    );
  };
  const { requests } = mock.script(["One", refuses(429, "Weekly limit reached."), "Two"], "cheap");
  const slow = mock.script(() => [never]).name;

  assert.equal(await ask({ model: `chat/${slow}` }, { modelCallTimeout: 100 }), "timeout");
  assert.deepEqual(
    [await ask(), await ask(), await ask(), await ask({ probe: true }), await ask({ probe: true }), requests.length],
    ["One", "quota_exhausted", "quota_exhausted", "Two", "budget_exceeded", 3],
  );
  assert.deepEqual(
    (await items("/v1/admin/model-requests?userId=quiet&model=chat/cheap")).map(({ purpose, deadlineMs, reason }) => [
      purpose,
      deadlineMs,
      reason,
    ]),
    [null, "quota_exhausted", null].map((reason) => ["title", 300_000, reason]),
  );
});

test("suspending a user cancels their turns and refuses their messages, until they are restored", async () => {
  const [held, rogue] = [gate(), await user("rogue")];
  const session = await perdure.session([["Hm", held.pass], "Welcome back."], { as: rogue });
  const turns = [await session.send("One"), await session.send("Two")];
  await held.reached;
  assert.equal(await perdure.cli(["users", "suspend", "rogue", "--note", "Spam"]).exited, 0);
  for (const { turnId } of turns) assert.equal((await rogue.ended(turnId)).status, "cancelled");
  assert.partialDeepStrictEqual(await items("/v1/admin/suspensions"), [{ userId: "rogue", note: "Spam" }]);
  for (const as of [rogue, api.with({ "x-perdure-user": "rogue" })]) {
    const { status, body } = await as.request("POST", "/v1/chat", { content: "Hi" });
    assert.deepEqual([status, body.error.code], [403, "user_suspended"]);
  }
  assert.equal(await perdure.cli(["users", "restore", "rogue"]).exited, 0);
  assert.equal((await api.request("DELETE", "/v1/admin/suspensions/rogue")).status, 404);
  assert.equal((await session.ask("Sorry")).text, "Welcome back.");
});

test("the instance's budget stops every user", async () => {
  const session = await perdure.session(() => "Yes.", { as: await user("newcomer") });
  for (const per of ["day", "month", "ever"]) {
    const tokens = 100 + per.length;
    perdure.writeConfig(config({ instance: { tokens, per } }));
    await eventually(
      async () => (await session.ask("Hi")).error && perdure.logs().includes(`instance.tokens is ${tokens}`),
    );
  }
});
