import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { listen } from "../../support/listen.ts";
import { eventually } from "../../support/wait.ts";
import type { Said, Shown } from "./platform.ts";

const [token, webhookSecret] = ["42:dummy-telegram-token", "dummy-webhook-secret"];
const me = { id: 42, is_bot: true, first_name: "Perdure", username: "perdure_bot" };
const entities = { lt: "<", gt: ">", amp: "&", quot: '"' };
const refusal = (error_code, description, parameters?) => ({ ok: false, error_code, description, parameters });
const refusals = {
  rate_limited: refusal(429, "Too Many Requests: retry after 1", { retry_after: 1 }),
  bad_format: refusal(400, "Bad Request: can't parse entities: Unsupported start tag"),
  blocked: refusal(403, "Forbidden: bot was blocked by the user"),
  revoked: refusal(401, "Unauthorized"),
  down: refusal(502, "Bad Gateway"),
};

/** What a reader sees of Telegram's HTML. Nothing if it has a tag that is unknown or not closed, or a bare `<` or `&`. */
function readHtml(html: string): string | undefined {
  const open: string[] = [];
  let valid = true;
  const text = html.replace(
    /<(\/?)(b|i|s|a|code|pre|blockquote)(?: (?:href|class)="[^"<>]*")?>|&(lt|gt|amp|quot);|[<>&]/g,
    (_, closes, tag, entity) => {
      if (entity) return entities[entity];
      if (tag && !closes) open.push(tag);
      else valid &&= Boolean(tag) && open.pop() === tag;
      return "";
    },
  );
  return valid && open.length === 0 ? text : undefined;
}

export async function startTelegram(mode: "poll" | "webhook") {
  const messages: (Shown & { chat: string; editedAt: number })[] = [];
  const [faults, pauses, files] = [new Map<string, string>(), new Map<string, number>(), new Map<string, Buffer>()];
  const [violations, toasts, arrivals] = [[] as string[], [] as string[], new EventEmitter()];
  const bot = { token, webhook: undefined };
  const hooks = new Map<string, (input, answer) => unknown>();
  let [count, inboundUrl, updates, endPoll] = [1000, "", [], undefined];
  const forbid = (what: string) => (violations.push(what), refusal(400, `Bad Request: ${what}`));
  const result = (value) => ({ ok: true, result: value });

  function faultIn(chat: string, formatted: boolean) {
    if (Date.now() < (pauses.get(chat) ?? 0)) violations.push("Tried again before the wait was over");
    const fault = faults.get(chat);
    if (fault === "rate_limited") {
      faults.delete(chat);
      pauses.set(chat, Date.now() + 950);
    }
    return fault === "bad_format" && !formatted ? undefined : refusals[fault];
  }
  function put({ chat_id, text: source, parse_mode, reply_markup }, apply) {
    const formatted = parse_mode === "HTML";
    const text = (formatted ? readHtml(source) : source)?.trim();
    const buttons = (reply_markup?.inline_keyboard ?? [])
      .flat()
      .map((it) => ({ label: it.text, data: it.callback_data }));
    if (text === undefined) return forbid("can't parse entities");
    if (!text || text.length > 4096) return forbid("message is empty or too long");
    if (buttons.some(({ data }) => Buffer.byteLength(data) > 64)) return forbid("BUTTON_DATA_INVALID");
    return faultIn(String(chat_id), formatted) ?? apply({ text, formatted, buttons });
  }
  function show(chat, fields) {
    const blank = { text: "", formatted: false, buttons: [], edits: 0, pingsEveryone: false, editedAt: 0 };
    messages.push({ ...blank, ...fields, id: String(++count), chat: String(chat) });
    return result({ message_id: count });
  }
  async function sendFile(input, field: string) {
    const file = Buffer.from(await input[input[field].replace("attach://", "")].arrayBuffer());
    return faultIn(input.chat_id, false) ?? show(input.chat_id, { file });
  }
  const methods = {
    getMe: () => result(me),
    setWebhook: (input) => ((bot.webhook = input), result(true)),
    deleteWebhook: () => ((bot.webhook = undefined), result(true)),
    async getUpdates({ offset, timeout }) {
      if (bot.webhook) return refusal(409, "Conflict: can't use getUpdates method while webhook is active");
      if (mode === "webhook") violations.push("Polled a bot that is set up for a webhook");
      endPoll?.();
      updates = updates.filter(({ update_id }) => update_id >= offset);
      const ousted = new Promise((resolve) => (endPoll = () => resolve(true)));
      const lost = timeout > 0 && updates.length === 0 && (await Promise.race([ousted, once(arrivals, "update")]));
      return lost === true
        ? refusal(409, "Conflict: terminated by other getUpdates request")
        : result(updates.slice(0, 100));
    },
    sendMessage: (input) => put(input, (fields) => show(input.chat_id, { ...fields, topic: input.message_thread_id })),
    editMessageText: (input) =>
      put(input, (fields) => {
        const message = messages.find(
          ({ id, chat }) => id === String(input.message_id) && chat === String(input.chat_id),
        );
        if (!message) return refusal(400, "Bad Request: message to edit not found");
        if (message.text === fields.text) return refusal(400, "Bad Request: message is not modified");
        if (Date.now() - message.editedAt < 900) violations.push("Edited more than once a second");
        Object.assign(message, fields, { edits: message.edits + 1, editedAt: Date.now() });
        return result(true);
      }),
    sendPhoto: (input) => sendFile(input, "photo"),
    sendDocument: (input) => sendFile(input, "document"),
    getFile: ({ file_id }) => result({ file_id, file_path: file_id }),
    answerCallbackQuery: ({ text }) => (toasts.push(text), result(true)),
  };
  arrivals.setMaxListeners(0);

  /** grammY writes a form's names without the quotes that Node's parser insists on. */
  async function inputOf(request) {
    const [type, body] = [request.headers["content-type"] ?? "", await buffer(request)];
    if (!type.startsWith("multipart")) return JSON.parse(body.toString() || "{}");
    const parts = body
      .toString("latin1")
      .split(`--${type.split("boundary=")[1]}`)
      .slice(1, -1);
    return Object.fromEntries(
      parts.map((part) => {
        const [, name, rest, value] = /^\r\n[^\r]*?name="?([^";\r]+)(.*?)\r\n\r\n(.*)\r\n$/s.exec(part);
        return [name, rest.includes("filename") ? new Blob([Buffer.from(value, "latin1")]) : value];
      }),
    );
  }
  const server = createServer(async (request, response) => {
    const [, isFile, given, name] = /^(\/file)?\/bot([^/]+)\/(.*)/.exec(request.url);
    if (isFile) return void (await hooks.get("download")?.(name, undefined), response.end(files.get(name)));
    const input = await inputOf(request).catch(() => {});
    if (!input) return;
    const answer =
      given === bot.token ? await (methods[name]?.(input) ?? forbid(`no method ${name}`)) : refusals.revoked;
    await hooks.get(name)?.(input, answer);
    response.writeHead(answer.error_code ?? 200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  server.keepAliveTimeout = 120_000;
  const { url: apiRoot } = await listen(server);

  const post = (update, secret?: string) =>
    fetch(inboundUrl, {
      method: "POST",
      body: JSON.stringify(update),
      headers: { "content-type": "application/json", ...(secret && { "x-telegram-bot-api-secret-token": secret }) },
    });
  async function deliver(fields) {
    const update = { update_id: ++count, ...fields };
    async function again() {
      if (mode === "webhook")
        await eventually(async () => (await post(update, webhookSecret)).ok, "an acknowledgement");
      else {
        updates = [...updates, update].toSorted((a, b) => a.update_id - b.update_id);
        arrivals.emit("update");
      }
    }
    await again();
    return { again };
  }
  const chatOf = ({ from, group }: Said) => ({ id: Number(group ?? from), type: group ? "supergroup" : "private" });
  const personOf = ({ from, fromBot = false }: Said) => ({
    id: Number(from),
    is_bot: fromBot,
    first_name: `Person ${from}`,
  });
  function messageOf(said: Said) {
    const { text = "", mention, quote, file } = said;
    const words = mention ? `@${me.username} ${text}` : text;
    const sent = file && { file_id: `file${++count}`, file_size: file.data.length };
    if (file) files.set(sent.file_id, file.data);
    const attached = file && {
      photo: { photo: [{ file_id: "thumbnail" }, sent] },
      file: { document: { ...sent, file_name: file.name, mime_type: file.mediaType } },
      voice: { voice: { ...sent, mime_type: file.mediaType } },
    };
    return {
      message_id: ++count,
      date: 1,
      chat: chatOf(said),
      from: personOf(said),
      ...(said.topic && { is_topic_message: true, message_thread_id: said.topic }),
      ...(file ? { ...attached[file.kind], caption: words || undefined } : { text: words }),
      ...(quote && { reply_to_message: { from: personOf({ from: "7" }), text: quote } }),
    };
  }

  return {
    platform: "telegram" as const,
    config: { token, apiRoot, mode, webhookSecret },
    can: { buttons: true, edit: true, groups: true, quotes: true, dedupe: false, format: true },
    attach: (url: string) => void (inboundUrl = url),
    say: (said: Said) => deliver({ message: messageOf(said) }),
    press: (by: Said, { id }: Shown, data: string) =>
      deliver({
        callback_query: {
          id: String(++count),
          from: personOf(by),
          message: { message_id: Number(id), chat: chatOf(by) },
          data,
        },
      }),
    async sendUnknown() {
      await deliver({ something_new: { id: 1 } });
    },
    forge:
      mode === "webhook"
        ? async (said: Said, signature: string) =>
            (await post({ update_id: ++count, message: messageOf(said) }, signature === "wrong" ? "other" : undefined))
              .status
        : undefined,
    shown: (chat: string) => messages.filter((message) => message.chat === chat),
    fail: (chat: string, fault: keyof typeof refusals) => (faults.set(chat, fault), () => void faults.delete(chat)),
    violations,
    /** The token that is valid, and the webhook that was registered. */
    bot,
    /** What those who pressed a button were told. */
    toasts,
    /** Awaited once a call of that method, or a `download`, has taken effect and before it is answered. */
    hooks,
    close: async () => void (server.closeAllConnections(), server.close()),
  };
}
