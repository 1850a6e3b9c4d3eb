import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import type { Adapter, Envelope } from "../adapter.ts";
import { renderer } from "../renderer.ts";
import { callWechat, longPoll } from "./api.ts";
import { downloadMedia, uploadMedia } from "./media.ts";
import { type Media, parseMessage } from "./parse.ts";

type Updates = { msgs?: unknown[]; get_updates_buf?: string };

export function wechatAdapter(config: ConfigOf<"wechat">): Adapter {
  let freeAt = 0;
  async function post({ place, key, replyTo }: Envelope, item: object) {
    // A burst gets the whole bot throttled.
    const wait = Math.max(0, freeAt - Date.now());
    freeAt = Date.now() + wait + config.sendEveryMs;
    await sleep(wait);
    const from = { from_user_id: "", message_type: 2, message_state: 2 };
    const msg = { ...from, to_user_id: place.chatId, client_id: key, context_token: replyTo?.ref, item_list: [item] };
    return (await callWechat<{ message_id?: string }>(config, "sendmessage", { msg })).message_id ?? key;
  }
  return {
    buttons: false,
    replyWindow: () => ({ ms: 24 * 60 * 60_000, messages: 10 }),
    async identify() {
      await callWechat(config, "msg/notifystart", {});
      // WeChat gives no name. An offset belongs to one login, and is dropped when this changes.
      return `bot ${hash("sha256", config.token).slice(0, 8)}`;
    },
    async listen(listener) {
      let offset = listener.offset ?? "";
      // A poll says nothing until it has a message.
      listener.connected();
      while (!listener.signal.aborted) {
        const poll = (signal: AbortSignal) =>
          callWechat<Updates>(config, "getupdates", { get_updates_buf: offset }, signal);
        const { msgs = [], get_updates_buf: next } = (await longPoll(poll, listener.signal)) ?? {};
        if (msgs.length === 0 && (!next || next === offset)) {
          // A server that does not hold a poll open must not be asked without pause.
          await sleep(100);
          continue;
        }
        offset = next || offset;
        await listener.commit(msgs.flatMap(parseMessage), offset);
      }
    },
    download: (file, maxBytes) => downloadMedia(config, JSON.parse(file.ref) as Media, maxBytes),
    render: renderer("wechat"),
    send: (envelope, { text }) => post(envelope, { type: 1, text_item: { text } }),
    sendFile: async (envelope, file) => post(envelope, await uploadMedia(config, envelope.place.chatId, file)),
  };
}
