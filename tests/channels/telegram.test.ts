// The contract on Telegram, and the parts of the pipeline that are the same on every platform.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { TelegramServer } from "telegram-test-api/lib/telegramServer.js";
import { freePort } from "../support/environment.ts";
import { call, refuses, toolOutputs, userTexts } from "../support/mock/server.ts";
import { eventually, gate } from "../support/wait.ts";
import { contract } from "./contract.ts";
import { startTelegram } from "./mocks/telegram.ts";
import { codeOf } from "./support.ts";

const independent = new TelegramServer({ port: await freePort(), host: "127.0.0.1", storeTimeout: 600 });
await independent.start();
after(() => independent.stop());
const other = { platform: "telegram", token: "other-token", apiRoot: independent.config.apiURL, model: "chat/bot" };

const started = await contract(
  { telegram: () => startTelegram("webhook"), polled: () => startTelegram("poll") },
  {
    config: {
      channels: { independent: { ...other, users: { 1: "default" } } },
      agents: { reviewer: {} },
      media: { prices: { "voice/ear": 0.25 } },
    },
  },
);
const { perdure, platforms } = started;
const { api, mock } = perdure;
const person = started.person.bind(undefined, "telegram");
const as = ({ userId }) => api.with({ "x-perdure-user": userId });
const systemOf = ({ body }) => body.messages[0].content;

async function cli(...args) {
  const run = perdure.cli(["channels", ...args]);
  assert.equal(await run.exited, 0, run.stderr);
  return run.stdout;
}

async function greeted(replies = [], options = {}) {
  const ann = person(["Hello", ...replies], options);
  await ann.begin();
  await ann.sees(/Hello/);
  return ann;
}

describe("the pipeline", { concurrency: true }, () => {
  test("telegram-test-api takes a message, a card, a press and an edit", async () => {
    const { topic } = person([call("refund", { key: "independent" }), "**Refunded**"]);
    const client = independent.getClient(other.token, { userId: 1, chatId: 1 });
    const sent = (pattern) =>
      eventually(() => independent.storage.botMessages.find(({ message }) => pattern.test(message.text)), `${pattern}`);
    await client.sendMessage(client.makeMessage(topic));
    const { message } = await sent(/Allow refund/);
    await client.sendCallback(client.makeCallbackQuery(message.reply_markup.inline_keyboard[0][0].callback_data));
    await sent(/<b>Refunded<\/b>/);
    await sent(/Allow refund[^]*Allowed/);
    assert.equal(mock.toolRuns("independent")[0].userId, "default");
  });

  test("a message during a turn steers it", async () => {
    const held = gate();
    mock.onTool("slow", held.pass);
    const ann = person([call("look", { key: "slow" }), "Steered"]);
    await ann.begin();
    await held.reached;
    await ann.say("Direct only");
    const session = as(ann).session((await ann.thread()).sessionId);
    await eventually(async () => (await session.messages()).some(({ text }) => text === "Direct only"));
    held.open();
    await ann.sees(/Steered/);
    assert.deepEqual([userTexts(ann.requests[1]), (await session.turns()).length], [[ann.topic, "Direct only"], 1]);
  });

  test("a person's memory reaches their own chat, and neither a group nor another person", async () => {
    const search = [call("context_search", { query: "locker" }), "Searched"];
    const [ann, bob, team] = [person(search), person(search), person(search, { group: true })];
    await as(ann).post("/v1/memories", { items: [{ text: "My locker is number OBSIDIAN" }] });
    await Promise.all([ann.say(`${ann.topic} my locker`), bob.say(`${bob.topic} my locker`)]);
    await team.say(`${team.topic} my locker`, { from: ann.from });
    await Promise.all([ann, bob, team].map(({ sees }) => sees(/Searched/)));
    const leaks = [ann, bob, team].map(({ requests }) => JSON.stringify(requests[1].body).includes("OBSIDIAN"));
    assert.deepEqual(leaks, [true, false, false]);
  });

  test("/code and the agent itself hand a thread to the coding profile", async () => {
    const [ann, bob] = [person(["Coded"]), person([call("switch_to_coding"), "Switched"])];
    await Promise.all([ann.say(`/code ${ann.topic}`), bob.begin()]);
    await Promise.all([ann.sees(/Coded/), bob.sees(/Switched/)]);
    const { codingPrompt } = await import("../../activities/profiles/prompts.ts");
    const coding = [...ann.requests, ...bob.requests].map((request) => systemOf(request).includes(codingPrompt));
    assert.deepEqual(coding, [true, false, true]);
  });

  test("/model picks a model that the config has, and a failed turn is reported", async () => {
    const ann = person();
    await ann.say("/model nowhere/none");
    await ann.sees(/no model "nowhere\/none"/);
    await ann.say(`/model anthropic/${mock.script([refuses(400, "Out of order")]).name}`);
    await ann.begin();
    await ann.sees(/Sorry, that failed. The request could not be answered/);
  });

  test("a bound chat goes on in its session, and hears what is said there", async () => {
    const [ann, team] = await Promise.all([greeted(), greeted([], { group: true })]);
    const session = await perdure.session(["Earlier", "In the chat", "From the web"], { as: as(ann) });
    await session.ask("First");
    const bind = async (who, sessionId) =>
      (await api.request("PATCH", `/v1/admin/channel-threads/${(await who.thread()).id}`, { sessionId })).status;
    assert.deepEqual([await bind(team, session.id), await bind(ann, (await perdure.session([])).id)], [409, 409]);
    await cli("bind", (await ann.thread()).id, session.id);
    await ann.say("Second");
    await ann.sees(/In the chat/);
    await session.ask("Third");
    await ann.sees(/From the web/);
    assert.deepEqual(ann.texts(), ["Hello", "In the chat", "From the web"]);
  });

  test("an automation's approval and answer reach the chat, once each, also from the chat's own session", async () => {
    const ann = await greeted([call("refund", { key: "scheduled" }), "Report"]);
    const { sessionId } = await ann.thread();
    const { id } = await as(ann).post("/v1/automations", { name: "Daily", prompt: "Go", schedule: null, sessionId });
    await as(ann).post(`/v1/automations/${id}/runs`);
    await ann.say(`allow ${codeOf(await ann.sees(/Allow refund/))}`);
    await ann.sees(/Report/);
    await ann.say("/notify off");
    await ann.sees(/are off/);
    assert.deepEqual(ann.texts().slice(2), ["Daily\n\nReport", "Notifications are off here."]);
  });

  test("a call that needs an admin cannot be allowed from the chat, and its card follows the API's answer", async () => {
    const ann = person([call("payout", { key: "x".repeat(5000) }), "Paid"]);
    await ann.begin();
    const card = await ann.sees(/Only an admin/);
    assert.ok(ann.texts().join("").includes("x".repeat(5000)));
    await ann.press(card, card.buttons[0].data.replace("deny", "allow"));
    await eventually(() => platforms.telegram.toasts.includes("Only the admin key can allow this call."));
    await as(ann).post(`/v1/approvals/${card.buttons[0].data.split(" ")[0]}`, { decision: "allow" });
    await ann.sees(/Paid/);
    assert.match(card.text, /Allowed\.$/);
  });

  test("a denial's reason reaches the model, and an invited specialist's reply reaches a group", async () => {
    const ann = person([call("refund", { key: "no" }), "Fine", "Looks good"], { group: true });
    await ann.begin();
    await ann.say(`Deny ${codeOf(await ann.sees(/Allow refund/))} wrong order`);
    await ann.sees(/Fine/);
    assert.match(toolOutputs(ann.requests[1])[0], /denied.*wrong order/);
    const { userId, sessionId } = await ann.thread();
    await as({ userId }).request("PATCH", `/v1/rooms/${sessionId}`, { specialists: ["reviewer"] });
    await ann.say(`@reviewer look at ${ann.topic}`);
    await ann.sees(/reviewer:\s+Looks good/);
  });

  test("the command line pairs and removes a sender, whose words were not kept", async () => {
    const sam = person([], { stranger: true });
    await sam.say("STRANGE WORDS");
    await sam.say("STRANGE WORDS again");
    const [, code] = /code is (\w{8})/.exec((await sam.sees(/pairing code/)).text);
    assert.match(await cli("approve", code.toLowerCase(), "--as", "sam"), /as the user sam/);
    assert.equal((await api.request("POST", "/v1/admin/channel-senders", { code })).status, 404);
    const [, id] = /^(\S+).*paired as sam$/m.exec(await cli("senders"));
    await api.request("DELETE", `/v1/admin/channel-senders/${id}`);
    await sam.say("Back");
    await eventually(() => sam.texts().filter((text) => text.includes("pairing code")).length === 2);
    assert.deepEqual([...(await perdure.sql`select from channel_inbox where event::text like '%STRANGE%'`)], []);
    assert.match(await cli(), /^telegram\tconnected\tperdure_bot/m);
  });

  test("a voice note that has no words gets an answer, and is still charged", async () => {
    const ann = person();
    await ann.say("", {
      file: { kind: "voice", name: "v.ogg", mediaType: "audio/ogg", data: Buffer.from("SPOKEN: ") },
    });
    await ann.sees(/heard no words/);
    const { items } = await api.get(`/v1/admin/model-requests?userId=${ann.userId}`);
    assert.partialDeepStrictEqual(items, [{ purpose: "transcription", costUsd: 1 }]);
  });

  test("a bad body is parsed only after its secret, and a channel without a webhook takes none", async () => {
    const secret = { "x-telegram-bot-api-secret-token": platforms.telegram.config.webhookSecret };
    const post = async (name, body, headers) =>
      (await api.request("POST", `/v1/channels/${name}/inbound`, body, headers)).status;
    const cases = [
      ["telegram", "{", {}],
      ["telegram", "{", secret],
      ["telegram", "null", secret],
      ["telegram", { update_id: 1, message: {} }, secret],
      ["polled", {}, secret],
      ["constructor", {}, secret],
    ];
    assert.deepEqual(await Promise.all(cases.map((each) => post(...each))), [401, 400, 200, 200, 401, 401]);
  });
});

test("the doctor signs in to each channel, no token is logged, and nobody reached a model unasked", async () => {
  const { findings } = await api.get("/v1/admin/doctor");
  assert.equal(findings.find(({ subject }) => subject === "Channel telegram").status, "ok");
  assert.doesNotMatch(perdure.logs(), /dummy-telegram-token|"level":"error"/);
  assert.deepEqual([started.unscripted, platforms.telegram.violations], [[], []]);
});
