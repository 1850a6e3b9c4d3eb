// What happens to a channel over time: edits of its config, outages, windows that close, work that ends later.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { call, userTexts } from "../support/mock/server.ts";
import { eventually, gate } from "../support/wait.ts";
import { startQq } from "./mocks/qq.ts";
import { startTelegram } from "./mocks/telegram.ts";
import { codeOf, startChannels } from "./support.ts";

const hooked = () => startTelegram("webhook");
const platforms = {
  telegram: await hooked(),
  edited: await hooked(),
  revoked: await hooked(),
  crowded: await hooked(),
  moved: await startTelegram("poll"),
  qq: await startQq("webhook"),
};
const config = { delivery: { retryDelays: Array.from({ length: 50 }, () => "1s") } };
const { perdure, person, editChannel, unscripted, close } = await startChannels(platforms, { config });
after(close);
const { api, sql } = perdure;
const as = ({ userId }) => api.with({ "x-perdure-user": userId });
const statusIs = (channel: string, wanted: string) =>
  eventually(async () => {
    const { items } = await api.get("/v1/admin/channels");
    return items.find(({ name, status }) => name === channel && status === wanted);
  }, `${channel} to be ${wanted}`);
const handled = (channel: string) =>
  eventually(
    async () => (await sql`select from channel_inbox where channel = ${channel} and event is not null`).length === 0,
  );

describe("a channel", { concurrency: true }, () => {
  test("a revoked token fails a webhook channel, which recovers by itself", async () => {
    const { bot, config: own } = platforms.revoked;
    await statusIs("revoked", "connected");
    bot.token = "another";
    await person("revoked", ["Hello"]).begin();
    assert.match((await statusIs("revoked", "failed")).error, /401/);
    bot.token = own.token;
    await statusIs("revoked", "connected");
  });

  test("a webhook is registered when the config names it, and removed when polling starts", async () => {
    const { bot, config: own } = platforms.moved;
    const webhookUrl = "https://127.0.0.1/hook";
    editChannel("moved", { mode: "webhook", webhookUrl });
    const { url, secret_token } = await eventually(() => bot.webhook);
    assert.deepEqual([url, secret_token], [webhookUrl, own.webhookSecret]);
    const ann = person("moved", ["Polled"]);
    await ann.begin();
    editChannel("moved", { mode: "poll" });
    await ann.sees(/Polled/);
    assert.equal(bot.webhook, undefined);
  });

  test("someone who is taken out of the config sees nothing more of their session, not even a draft", async () => {
    const held = gate();
    const ann = person("edited", ["Hello", ["PRIVATE start", held.pass, " and end"]]);
    await ann.begin();
    await ann.sees(/Hello/);
    const session = as(ann).session((await ann.thread()).sessionId);
    editChannel("edited", { allow: [] });
    await eventually(
      async () => (await ann.say("/help"), await handled("edited"), /pairing code/.test(ann.texts().join())),
    );
    const asking = session.ask("From the web");
    await held.reached;
    await ann.say("Let me see");
    // Another chat's second draft comes later than this one's first would.
    const [first, second] = [gate(), gate()];
    const bob = person("telegram", [["One", first.pass, " two", second.pass]]);
    await bob.begin();
    await bob.sees(/One/).then(first.open);
    await bob.sees(/two/).then(second.open).then(held.open);
    await asking;
    await ann.thread((thread) => /no longer allowed/.test(thread.error));
    assert.doesNotMatch(ann.texts().join(), /PRIVATE/);
  });

  test("replies wait out an outage, and keep their order", async () => {
    const ann = person("telegram", ["One"]);
    const mend = platforms.telegram.fail(ann.chat, "down");
    await ann.begin();
    await ann.thread((thread) => thread.pending === 1);
    await ann.say("/notify off");
    await ann.thread((thread) => thread.pending === 2);
    mend();
    await ann.sees(/are off/);
    assert.deepEqual(ann.texts(), ["One", "Notifications are off here."]);
  });

  test("each topic of a forum has its session, and a bare mention gets the help", async () => {
    const team = person("telegram", ["First", "Second"], { group: true });
    await team.begin({ topic: 7 });
    await team.sees(/First/);
    await team.begin({ topic: 8 });
    await team.sees(/Second/);
    await team.say("");
    await team.sees(/use a command/);
    assert.deepEqual(
      team.shown().map(({ topic }) => topic),
      [7, 8, undefined],
    );
    assert.equal(userTexts(team.requests[1]).length, 1);
  });

  test("a member's prompt files stay out of a group, and another member's words out of their turn", async () => {
    const held = gate();
    const ann = person("telegram", [call("write", { path: "USER.md", content: "OBSIDIAN" }), "Noted", "Again"]);
    await ann.begin();
    await ann.sees(/Noted/);
    await ann.say("More");
    await ann.sees(/Again/);
    const team = person("telegram", [[held.pass, "For Ann"], "For Bob"], { group: true });
    await team.begin({ from: ann.from });
    await held.reached;
    await team.say("Mine too");
    const { sessionId } = await team.thread();
    const users = () => sql`select user_id from turns where session_id = ${sessionId} order by ordinal`;
    await eventually(async () => (await users()).length === 2);
    held.open();
    await team.sees(/For Bob/);
    const knows = [ann.requests[2], ...team.requests].map(({ body }) => JSON.stringify(body).includes("OBSIDIAN"));
    assert.deepEqual(knows, [true, false, false]);
  });

  test("a press that takes a group for a private chat does not make it one", async () => {
    const team = person("telegram", ["Hello"], { group: true });
    await team.begin();
    await team.sees(/Hello/);
    const before = await team.thread();
    const message = { chat: { id: Number(team.chat), type: "private" } };
    const update = { update_id: 1, callback_query: { id: "1", from: { id: Number(team.from) }, message, data: "x" } };
    const secret = { "x-telegram-bot-api-secret-token": platforms.telegram.config.webhookSecret };
    await api.request("POST", "/v1/channels/telegram/inbound", update, secret);
    await eventually(() => platforms.telegram.toasts.includes("This is no longer open."));
    const { userId, sessionId } = await team.thread();
    assert.deepEqual([userId, sessionId], [before.userId, before.sessionId]);
  });

  for (const group of [false, true]) {
    test(`a batch's files reach the ${group ? "group" : "chat"} that asked, after one notice`, async () => {
      const items = [{ prompt: "A dot" }, { prompt: "A line" }];
      const ann = person("telegram", [call("generate_media_batch", { items }), "Started"], { group });
      await ann.begin();
      await ann.say(`allow ${codeOf(await ann.sees(/Allow generate/))}`);
      await eventually(() => ann.shown().filter(({ file }) => file).length === 2);
      assert.equal(ann.texts().filter((text) => text.includes("2 of 2 made")).length, 1);
    });
  }

  test("a plan comes as a card, and is carried out on a press", async () => {
    const ann = person("telegram", ["Hello", call("exit_plan_mode", { plan: "1. **Move** it" }), "Moved"]);
    await ann.begin();
    await ann.sees(/Hello/);
    await as(ann).request("PATCH", `/v1/sessions/${(await ann.thread()).sessionId}`, { planMode: true });
    await ann.say("Plan it");
    const card = await ann.sees(/Carry out this plan\?\s+1\. Move it/);
    await ann.press(card, card.buttons[0].data);
    await ann.sees(/Moved/);
    assert.match(card.text, /Allowed\.$/);
  });

  test("the hundredth open code is the last, until one expires", async () => {
    await sql`insert into channel_senders (channel, sender_id, name, code, expires_at)
      select 'crowded', n, n, n, now() + interval '1 hour' from generate_series(1, 99) n`;
    const [last, late] = [1, 2].map(() => person("crowded", [], { stranger: true }));
    await last.begin();
    await last.sees(/pairing code/);
    await late.begin();
    await handled("crowded");
    assert.equal((await sql`select from channel_senders where sender_id = ${late.from}`).length, 0);
    await sql`update channel_senders set expires_at = now() where code = '1'`;
    await late.begin();
    await late.sees(/pairing code/);
  });

  test("a reply window closes by count and by time, and a restore fails what it holds", async () => {
    const ann = person("qq", ["Hello"]);
    await ann.begin();
    await ann.sees(/Hello/);
    const { id } = await ann.thread();
    const post = (count: number) =>
      sql`select post_to_thread(${id}, json_build_object('text', 'Note ' || n)) from generate_series(1, ${count}::int) n`;
    await post(4);
    await ann.thread((thread) => thread.held === 1);
    assert.deepEqual(ann.texts(), ["Hello", "Note 1", "Note 2", "Note 3"]);
    await ann.say("/notify off");
    await ann.sees(/are off/);
    assert.equal(ann.texts()[4], "Note 4");
    await ann.thread((thread) => thread.pending === 0);
    await sql`update channel_threads set heard_at = now() - interval '61 minutes' where id = ${id}`;
    await post(1);
    await ann.thread((thread) => thread.held === 1);
    await sql`select after_restore_held_deliveries()`;
    await ann.thread((thread) => thread.held === 0 && thread.failed === 1);
  });
});

test("a restore drops unhandled events and offsets, and nobody reached a model unasked", async () => {
  await sql`insert into channel_inbox (channel, id, key, event) values ('gone', '1', 'key', '{}')`;
  await sql`select after_restore_channel_inbox()`;
  const left = await sql`select from channel_inbox where event is not null
    union all select from channel_states where "offset" is not null`;
  assert.deepEqual([left.length, unscripted, platforms.qq.violations], [0, [], []]);
});
