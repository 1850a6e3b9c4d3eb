import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { parseDispatch as parseDiscord } from "../../activities/channels/discord/parse.ts";
import { parseEvent as parseFeishu } from "../../activities/channels/feishu/parse.ts";
import { parseDispatch as parseQq } from "../../activities/channels/qq/parse.ts";
import { parsePayload as parseSlack } from "../../activities/channels/slack/parse.ts";
import { readUpdate as parseTelegram } from "../../activities/channels/telegram/read-update.ts";
import { parseMessage as parseWechat } from "../../activities/channels/wechat/parse.ts";
import { splitCommand } from "../../activities/permissions/shell/split-command.ts";
import { normalised } from "../../schema/clean.ts";
import { calendarDay, instant } from "../../schema/common.ts";
import { spoil } from "./generate.ts";
import { attempt, parsers } from "./parsers.ts";
import { randomFor, scale, seed } from "./random.ts";

for (const [name, parser] of Object.entries(parsers)) {
  const text = (maxLength) => fc.string({ unit: fc.constantFrom(...parser.pieces), maxLength, size: "max" });
  const holds = (texts, runs) =>
    fc.assert(
      fc.asyncProperty(texts, (each) => assert.doesNotReject(attempt(parser, each))),
      { seed, numRuns: Math.ceil(runs * scale) },
    );
  test(`${name}: no text makes it throw`, async () => {
    await holds(text(24), 300);
    // A long run of one thing is what overflows a stack.
    const long = fc.tuple(text(2), text(2), text(2)).map(([head, unit, tail]) => head + unit.repeat(5000) + tail);
    await holds(fc.noShrink(long), 5);
  });
}

test("a command that is nested too deeply to read asks first", () => {
  for (const depth of [100, 3000]) {
    assert.ok(splitCommand(`${"echo $(".repeat(depth)}ls${")".repeat(depth)}`).some(({ hazard }) => hazard));
  }
  assert.ok(splitCommand(`${"echo $(".repeat(8)}ls${")".repeat(8)}`).every(({ hazard }) => !hazard));
});

test("a run of combining marks is cut before it is sorted", () => {
  assert.equal(normalised(`1${"\u0301\uff9e".repeat(500)}`, "NFKD").length, 31);
});

test("a year that Postgres would not read is refused", () => {
  for (const text of ["0000-01-01T00:00:00Z", "0001-01-01T00:00:00+01:00", "9999-12-31T23:59:59-01:00"]) {
    assert.match(instant.safeParse(text).error.message, /years 1 to 9999/);
  }
  assert.match(calendarDay.safeParse("0000-01-01").error.message, /years 1 to 9999/);
  assert.equal(calendarDay.parse("0001-01-01"), "0001-01-01");
});

const user = { id: 1, first_name: "A", username: "a", is_bot: false };
const chat = { id: 1, type: "group" };
const author = { id: "1", username: "a" };
const feishuLookups = { botId: async () => "bot", quoted: async () => undefined };
const platforms = {
  Telegram: [
    (update) => parseTelegram(update, "bot", async () => "bot"),
    { update_id: 1, message: { from: user, chat, text: "a", reply_to_message: { from: user, text: "b" } } },
    { update_id: 1, message: { from: user, chat, photo: [{ file_id: "f", file_size: 1 }] } },
    { update_id: 1, callback_query: { id: "1", from: user, message: { chat }, data: "a" } },
  ],
  Discord: [
    (d) => parseDiscord({ t: "MESSAGE_CREATE", d }, "2"),
    {
      id: "1",
      channel_id: "1",
      type: 0,
      author,
      content: "a",
      mentions: [author],
      attachments: [{ url: "a", filename: "a", size: 1 }],
    },
  ],
  Slack: [
    parseSlack,
    { event: { type: "message", channel: "C", channel_type: "im", ts: "1", user: "U", files: [{ url_private: "a" }] } },
    { type: "block_actions", trigger_id: "1", user: author, channel: { id: "C" }, actions: [{ value: "a" }] },
    { command: "/a", text: "a", trigger_id: "1", channel_id: "C", user_id: "U", user_name: "a" },
  ],
  Feishu: [
    (fields) => {
      const content = JSON.stringify(fields?.message?.content);
      return parseFeishu({ ...fields, message: { ...fields?.message, content } }, feishuLookups);
    },
    ...Object.entries({
      post: { title: "a", content: [[{ tag: "a", text: "a", href: "a" }, { image_key: "a" }]] },
      file: { file_key: "a", file_name: "a.txt" },
    }).map(([message_type, content]) => ({
      event_type: "im.message.receive_v1",
      sender: { sender_id: { open_id: "1" }, sender_type: "user" },
      message: { message_id: "1", chat_id: "1", chat_type: "p2p", message_type, content },
    })),
  ],
  QQ: [
    parseQq,
    {
      t: "C2C_MESSAGE_CREATE",
      d: { id: "1", author: { user_openid: "1" }, attachments: [{ url: "a", filename: "a.txt" }] },
    },
  ],
  WeChat: [
    parseWechat,
    {
      message_id: "1",
      from_user_id: "1",
      message_type: 1,
      item_list: [{ file_item: { aeskey: "a", file_name: "a.txt", len: "1" } }],
    },
  ],
};

for (const [name, [parse, ...payloads]] of Object.entries(platforms)) {
  test(`${name}: a payload with anything wrong gives well-formed events, or none`, async () => {
    for (const payload of payloads) assert.equal((await parse(payload)).length, 1);
    const random = randomFor(name);
    for (let run = 0; run < 1000 * scale; run++) {
      const wire = JSON.stringify(spoil(random.pick(payloads), random));
      const check = async () => {
        for (const { id, place, sender, text, data, quote, files = [] } of await parse(JSON.parse(wire))) {
          const texts = [id, place.chatId, sender.id, sender.name, text ?? data, quote?.text ?? ""];
          const ofFiles = files.flatMap((file) => [file.ref, file.name, file.mediaType]);
          for (const each of [...texts, ...ofFiles]) assert.equal(typeof each, "string");
        }
      };
      await check().catch((cause) => assert.fail(new Error(wire.slice(0, 500), { cause })));
    }
  });
}
