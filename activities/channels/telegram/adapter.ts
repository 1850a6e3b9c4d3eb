import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Api, InputFile } from "grammy";
import type { Update } from "grammy/types";
import { readUpTo } from "../../../infra/net/read-body.ts";
import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import type { Adapter, Content, Listener, Place } from "../adapter.ts";
import { renderer } from "../renderer.ts";
import { badSignature, isSigned } from "../signature.ts";
import { rethrow, says } from "./errors.ts";
import { readUpdate } from "./read-update.ts";

const allowed_updates = ["message", "callback_query"] as const;
const maxPhotoBytes = 10_000_000;

const chatOf = ({ chatId }: Place) => Number(chatId) || chatId;
const topicOf = ({ topicId }: Place) => (topicId ? { message_thread_id: Number(topicId) } : {});

/** Telegram would fetch a previewed link, and a model can be made to put private data in one. */
const optionsOf = ({ form, buttons }: Content) => ({
  link_preview_options: { is_disabled: true },
  ...(form === "formatted" && { parse_mode: "HTML" as const }),
  ...(buttons && {
    reply_markup: { inline_keyboard: buttons.map(({ label, data }) => [{ text: label, callback_data: data }]) },
  }),
});

export function telegramAdapter({ token, apiRoot, mode, webhookSecret, webhookUrl }: ConfigOf<"telegram">): Adapter {
  const api = new Api(token, { apiRoot, timeoutSeconds: 40 });
  const bot = hash("sha256", token.split(":")[0]!).slice(0, 8);
  let username: string | undefined;
  const identify = async () => (username = (await api.getMe().catch(rethrow)).username ?? "");
  const read = (update: Update) => readUpdate(update, bot, async () => username ?? identify());

  async function listen(listener: Listener): Promise<void> {
    const { signal } = listener;
    // The first poll does not wait, so that the status is known at once.
    for (let offset = Number(listener.offset ?? 0), timeout = 0; !signal.aborted; timeout = 25) {
      const updates = await api
        .getUpdates({ offset, timeout, allowed_updates }, signal as never)
        .catch(async (error) => {
          if (says(error, /webhook is active/)) await api.deleteWebhook().catch(rethrow);
          return rethrow(error);
        });
      if (timeout === 0) listener.connected();
      // A server that does not hold a poll open must not be asked without pause.
      if (updates.length === 0) await sleep(100);
      else {
        offset = updates.at(-1)!.update_id + 1;
        await listener.commit((await Array.fromAsync(updates, read)).flat(), String(offset));
      }
    }
  }

  const webhook: Adapter["webhook"] = async ({ headers, body }) => {
    if (!isSigned(headers.get("x-telegram-bot-api-secret-token"), webhookSecret!)) throw badSignature();
    return { events: await read(JSON.parse(new TextDecoder().decode(body)) as Update) };
  };
  const register = async () =>
    webhookUrl && api.setWebhook(webhookUrl, { secret_token: webhookSecret, allowed_updates }).catch(rethrow);

  return {
    buttons: true,
    identify,
    ...(mode === "poll" ? { listen } : { webhook, register }),
    async download({ ref }, maxBytes) {
      const file = await api.getFile(ref).catch((error) => (says(error, /too big/) ? undefined : rethrow(error)));
      if (!file) return undefined;
      const signal = AbortSignal.timeout(60_000);
      const response = await fetch(`${apiRoot}/file/bot${token}/${file.file_path}`, { signal, redirect: "error" });
      const { bytes, cut } = await readUpTo(response.body, maxBytes);
      if (!response.ok) throw new Error(`Telegram answered ${response.status} for a file.`);
      return cut ? undefined : bytes;
    },
    async answerPress({ pressRef }, text) {
      await api.answerCallbackQuery(pressRef!, { text: text.slice(0, 200) });
    },
    render: renderer("telegram"),
    async send({ place }, content) {
      const options = { ...topicOf(place), ...optionsOf(content) };
      return String((await api.sendMessage(chatOf(place), content.text, options).catch(rethrow)).message_id);
    },
    async sendFile({ place }, { name, mediaType, data }) {
      const isPhoto = /^image\/(png|jpeg|webp)$/.test(mediaType) && data.length <= maxPhotoBytes;
      const file = new InputFile(data, name.replace(/[\r\n]/g, " "));
      const sent = api[isPhoto ? "sendPhoto" : "sendDocument"](chatOf(place), file, topicOf(place));
      return String((await sent.catch(rethrow)).message_id);
    },
    editing: {
      // About a message a second in a chat, and twenty a minute in a group.
      everyMs: ({ isGroup }) => (isGroup ? 3000 : 1000),
      async edit(place, messageId, content) {
        await api
          .editMessageText(chatOf(place), Number(messageId), content.text, optionsOf(content))
          .catch((error) => says(error, /message is not modified/) || rethrow(error));
      },
    },
  };
}
