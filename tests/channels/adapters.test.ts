// What is particular to one platform. What they share is in the contract suite.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { discordAdapter } from "../../activities/channels/discord/adapter.ts";
import { feishuAdapter } from "../../activities/channels/feishu/adapter.ts";
import { loadLibrary } from "../../activities/channels/load-library.ts";
import { qqAdapter } from "../../activities/channels/qq/adapter.ts";
import { slackAdapter } from "../../activities/channels/slack/adapter.ts";
import { billFor } from "../../activities/channels/transcription-bill.ts";
import { wechatAdapter } from "../../activities/channels/wechat/adapter.ts";
import { findModel } from "../../activities/routing/models.ts";
import { configSchema } from "../../schema/config.ts";
import { channels } from "../../schema/config/channels/index.ts";
import { eventually, gate } from "../support/wait.ts";
import { startDiscord } from "./mocks/discord.ts";
import { sealFeishu, signFeishu, startFeishu } from "./mocks/feishu.ts";
import { signQq, startQq } from "./mocks/qq.ts";
import { signSlack, startSlack } from "./mocks/slack.ts";
import { startWechat } from "./mocks/wechat.ts";

const adapters = {
  discord: discordAdapter,
  slack: slackAdapter,
  feishu: feishuAdapter,
  qq: qqAdapter,
  wechat: wechatAdapter,
};
const sockets = {
  discord: startDiscord,
  slack: () => startSlack("socket"),
  feishu: () => startFeishu("socket"),
  qq: () => startQq("socket"),
  wechat: startWechat,
};

async function open(t, starting, changes = {}) {
  const mock = await starting;
  t.after(async () => (await mock.close(), assert.deepEqual(mock.violations, [])));
  const config = channels.parse({ [mock.platform]: { ...mock.config, ...changes } })[mock.platform];
  return { mock, adapter: adapters[mock.platform](config) };
}

/** One connection, over a store that outlives it. */
function connect(adapter, store, beforeCommit = async (_events) => {}) {
  const [stop, connected] = [new AbortController(), Promise.withResolvers()];
  let last = Promise.resolve();
  const commit = (events, offset) =>
    (last = last.then(async () => {
      await beforeCommit(events);
      store.texts.push(...events.map((event) => event.text));
      store.offset = offset ?? store.offset;
    }));
  const ended = adapter
    .listen({ signal: stop.signal, offset: store.offset, connected: connected.resolve, commit })
    .catch((error) => error);
  return { connected: connected.promise, ended, stop: () => (stop.abort(), ended) };
}

const request = (body: string, headers = {}) => ({ body: Buffer.from(body), headers: new Headers(headers) });

for (const [name, start] of Object.entries(sockets)) {
  test(`${name}: what could not be stored, and what came meanwhile, reaches the next connection`, async (t) => {
    const { mock, adapter } = await open(t, start());
    const [store, failing] = [{ texts: [] }, gate()];
    const first = connect(adapter, store, async (events) => {
      if (events[0]?.text === "two") throw (await failing.pass(), new Error("The database is away."));
    });
    await first.connected;
    await mock.say({ from: "1", text: "one" });
    await eventually(() => store.texts.length === 1);
    await mock.say({ from: "1", text: "two" });
    await failing.reached;
    failing.open();
    await first.stop();
    await mock.say({ from: "1", text: "three" });
    const second = connect(adapter, store);
    await eventually(() => store.texts.length >= 3 && !mock.unacknowledged?.size);
    await second.stop();
    assert.deepEqual(store.texts, ["one", "two", "three"]);
  });

  test(`${name}: an image and another file go out intact`, async (t) => {
    const { mock, adapter } = await open(t, start());
    const heard = [];
    const connection = connect(adapter, { texts: [] }, async (events) => void heard.push(...events));
    await mock.say({ from: "1", text: "hello" });
    const { place, replyRef: ref } = await eventually(() => heard[0]);
    await connection.stop();
    const data = Buffer.from([0, 255, 13, 10, 128]);
    for (const [index, mediaType] of ["image/png", "application/pdf"].entries()) {
      await adapter.sendFile(
        { place, key: crypto.randomUUID(), replyTo: { ref, sequence: index + 1 } },
        { name: "ü", mediaType, data },
      );
    }
    assert.deepEqual(
      mock.shown("1").map(({ file }) => file),
      [data, data],
    );
  });

  test(`${name}: wrong credentials are reported as such, each time`, async (t) => {
    const { adapter } = await open(
      t,
      start(),
      ["feishu", "qq"].includes(name) ? { appSecret: "wrong" } : { token: "wrong" },
    );
    await assert.rejects(adapter.identify(), { reason: "unauthorized" });
    await assert.rejects(adapter.identify(), { reason: "unauthorized" });
  });
}

test("qq: a session that cannot be resumed is replaced", async (t) => {
  const { mock, adapter } = await open(t, startQq("socket"));
  const store = { texts: [], offset: JSON.stringify({ session_id: "old", seq: 9 }) };
  await connect(adapter, store).ended;
  const fresh = connect(adapter, store);
  await mock.say({ from: "1", text: "hello" });
  await eventually(() => store.texts.includes("hello"));
  assert.equal(await fresh.stop(), undefined);
});

test("discord: a session that cannot be resumed is replaced", async (t) => {
  const { mock, adapter } = await open(t, startDiscord());
  const old = {
    sessionId: "old",
    sequence: 9,
    shardId: 0,
    shardCount: 1,
    resumeURL: new URL(mock.config.apiRoot).origin,
  };
  const store = { texts: [], offset: JSON.stringify(old) };
  const connection = connect(adapter, store);
  await mock.say({ from: "1", text: "hello" });
  await eventually(() => store.texts.includes("hello"));
  assert.equal(await connection.stop(), undefined);
});

test("slack: the address check is answered, an old request is refused, and the token goes only to Slack", async (t) => {
  const { adapter } = await open(t, startSlack("webhook"));
  const body = '{"type":"url_verification","challenge":"abc"}';
  assert.deepEqual(await adapter.webhook(request(body, signSlack(body))), { events: [], answer: { challenge: "abc" } });
  await assert.rejects(adapter.webhook(request(body, signSlack(body, 1_700_000_000))), { status: 401 });
  const { mock: elsewhere } = await open(t, startSlack("webhook"));
  await assert.rejects(adapter.download({ ref: `${elsewhere.config.apiRoot}/file` }, 100), /not stored in Slack/);
});

test("slack: a reply under the bot's message is heard without a mention, and answered in its thread", async (t) => {
  const { mock, adapter } = await open(t, startSlack("webhook"));
  const text = "a &lt; b, see <https://a.example|this> and <http://b.example|b.example>";
  const event = {
    type: "message",
    channel: "C1",
    channel_type: "channel",
    ts: "2.0",
    thread_ts: "1.0",
    parent_user_id: "UBOT",
    user: "U1",
    text,
  };
  const body = JSON.stringify({ authorizations: [{ user_id: "UBOT", is_bot: true }], event });
  const [heard] = (await adapter.webhook(request(body, signSlack(body)))).events;
  assert.deepEqual([heard.text, heard.mentioned], ["a < b, see this (https://a.example) and b.example", true]);
  await adapter.send({ place: heard.place }, { text: "Here", form: "plain" });
  assert.deepEqual(
    mock.shown("1.0").map((message) => message.text),
    ["Here"],
  );
});

test("slack: a press belongs where its card was sent, even once the card has replies", async (t) => {
  const { adapter } = await open(t, startSlack("webhook"));
  const press = { type: "block_actions", trigger_id: "1", user: { id: "U1" }, channel: { id: "C1" } };
  const topics = await Array.fromAsync(["1.0", "2.0"], async (ts) => {
    const body = JSON.stringify({ ...press, message: { ts, thread_ts: "1.0" }, actions: [{ value: "x" }] });
    return (await adapter.webhook(request(body, signSlack(body)))).events[0].place.topicId;
  });
  assert.deepEqual(topics, [undefined, "1.0"]);
});

test("feishu: rich text in a topic is read with its mentions and links, and answered in that topic", async (t) => {
  const { mock, adapter } = await open(t, startFeishu("webhook"));
  const line = [
    { tag: "at", user_id: "@_user_1" },
    { tag: "text", text: "Ask " },
    { tag: "at", user_id: "@_user_2" },
  ];
  const content = JSON.stringify({ content: [line, [{ tag: "a", text: "here", href: "https://a.example" }]] });
  const mentions = ["bot", "Bo"].map((name, at) => ({ key: `@_user_${at + 1}`, name, id: { open_id: `ou_${name}` } }));
  const where = { chat_id: "oc_1", chat_type: "group", thread_id: "omt_1", root_id: "om_1", parent_id: "om_1" };
  const message = { ...where, message_id: "om_2", message_type: "post", content, mentions };
  const sender = { sender_id: { open_id: "ou_1" }, sender_type: "user" };
  const body = sealFeishu({ header: { event_type: "im.message.receive_v1" }, event: { sender, message } });
  const [heard] = (await adapter.webhook(request(body, signFeishu(body)))).events;
  assert.deepEqual([heard.text, heard.mentioned, heard.quote], ["Ask @Bo\nhere (https://a.example)", true, undefined]);
  await adapter.send({ place: heard.place }, { text: "Here", form: "plain" });
  assert.deepEqual(
    mock.shown("om_1").map(({ text }) => text),
    ["Here"],
  );
});

test("feishu: only an address check with the right key and token passes unsigned", async (t) => {
  const { mock, adapter } = await open(t, startFeishu("webhook"));
  const check = { type: "url_verification", challenge: "abc", token: mock.config.verificationToken };
  assert.deepEqual(await adapter.webhook(request(sealFeishu(check))), { events: [], answer: { challenge: "abc" } });
  for (const body of [
    JSON.stringify(check),
    sealFeishu(check, "other"),
    sealFeishu({ ...check, token: "other" }),
    "{",
  ]) {
    await assert.rejects(adapter.webhook(request(body)), { status: 401 });
  }
});

test("qq: the address check is signed, but never so that it would sign an event", async (t) => {
  const { adapter } = await open(t, startQq("webhook"));
  const check = (plain_token) => request(JSON.stringify({ op: 13, d: { plain_token, event_ts: "1700000000" } }));
  assert.deepEqual((await adapter.webhook(check("abc"))).answer, {
    plain_token: "abc",
    signature: signQq("1700000000abc"),
  });
  await assert.rejects(adapter.webhook(check('{"op":0}')), { status: 401 });
});

test("qq: in a group that shares every message, only a mention of the bot itself is one", async (t) => {
  const { adapter } = await open(t, startQq("webhook"));
  const cases = [
    { id: "BOT", is_you: true, scope: "single" },
    { id: "BO", is_you: false },
    { is_you: true, scope: "all" },
  ];
  const heard = await Array.fromAsync(cases, async (mention) => {
    const d = {
      id: "1",
      group_openid: "G",
      author: { member_openid: "A" },
      content: "<@BOT> /new",
      mentions: [mention],
    };
    const body = JSON.stringify({ op: 0, t: "GROUP_MESSAGE_CREATE", d });
    const headers = { "x-signature-timestamp": "1", "x-signature-ed25519": signQq(`1${body}`) };
    return (await adapter.webhook(request(body, headers))).events[0];
  });
  assert.deepEqual([heard[0].text, ...heard.map(({ mentioned }) => mentioned)], ["/new", true, false, false]);
});

test("wechat: the login replaces an expired code, asks for the digits, and prints settings that work", async (t) => {
  const { mock } = await open(t, startWechat());
  const { apiRoot, token } = mock.config;
  const login = promisify(execFile)(process.execPath, [
    "cli/main.ts",
    "channels",
    "wechat-login",
    "--api-root",
    apiRoot,
  ]);
  login.child.stdin.end("1234\n");
  const { stdout, stderr } = await login;
  assert.equal(stdout, `WECHAT_TOKEN=${token}\nWECHAT_API_ROOT=${apiRoot}\nWECHAT_OWNER=owner@im.wechat\n`);
  assert.match(stderr, /█.*scan\/1.*█.*scan\/2.*Type the digits/s);
});

test("a transcription is priced in the unit that its model reports, and estimated without one", () => {
  const models = { "whisper-1": {}, "gpt-4o-transcribe": {} };
  const config = configSchema.parse({ providers: { openai: { preset: "openai", apiKey: "dummy", models } } });
  const bill = (name, usage) => {
    const { costUsd, chargedUsd } = billFor(config, findModel(config, `openai/${name}`), "x".repeat(150), usage);
    return [costUsd?.toFixed(4), chargedUsd.toFixed(4)];
  };
  const tokens = { input_tokens: 100, output_tokens: 10, input_token_details: { audio_tokens: 100 } };
  assert.deepEqual(bill("whisper-1", { seconds: 60 }), ["0.0060", "0.0060"]);
  assert.deepEqual(bill("gpt-4o-transcribe", tokens), ["0.0007", "0.0007"]);
  for (const usage of [undefined, { seconds: -1 }, tokens])
    assert.deepEqual(bill("whisper-1", usage), [undefined, "0.0010"]);
});

test("a missing library says how to install it, and a config that could not work names its field", async () => {
  await assert.rejects(loadLibrary(import("not-installed" as string), "some@1"), /Run "npm install some@1"/);
  const feishu = { appId: "cli_0123456789abcdef", appSecret: "a", mode: "webhook" };
  const { issues } = channels.safeParse({ slack: { token: "a" }, feishu, wechat: {} }).error;
  assert.deepEqual(
    issues.map(({ path }) => path.join(".")),
    ["slack.appToken", "feishu.encryptKey", "feishu.verificationToken", "wechat.token"],
  );
});
