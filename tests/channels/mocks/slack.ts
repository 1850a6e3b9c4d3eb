import { createHmac } from "node:crypto";
import type { Said } from "./platform.ts";
import { acknowledgedSocket } from "./sockets.ts";
import { delivered, readMarkdown, startStage } from "./stage.ts";

const [token, appToken, signingSecret, botId] = ["dummy-bot-token", "dummy-app-token", "dummy-signing-secret", "UBOT"];
const errors = { bad_format: "invalid_blocks", blocked: "is_archived", revoked: "token_revoked" };
const refuse = (fault) =>
  fault === "rate_limited"
    ? Response.json({ ok: false, error: "ratelimited" }, { status: 429, headers: { "retry-after": "1" } })
    : Response.json({ ok: false, error: errors[fault] });

export function signSlack(body: string, time = Math.floor(Date.now() / 1000), secret = signingSecret) {
  const signature = createHmac("sha256", secret).update(`v0:${time}:${body}`).digest("hex");
  return { "x-slack-request-timestamp": String(time), "x-slack-signature": `v0=${signature}` };
}

export async function startSlack(mode: "socket" | "webhook") {
  const stage = await startStage();
  const { app, forbid } = stage;
  const socket = acknowledgedSocket(stage, (data) => JSON.parse(data.toString()).envelope_id, '{"type":"hello"}');
  // A private chat's id is D and the person's.
  const chatOf = (channel: string) => channel.replace(/^D/, "");
  app.post("/api/apps.connections.open", (c) =>
    c.req.header("authorization") === `Bearer ${appToken}`
      ? c.json({ ok: true, url: stage.socketUrl })
      : refuse("revoked"),
  );
  app.post("/upload/:id", async (c) => {
    const file = (await c.req.formData()).get("body") as File;
    stage.files.set(c.req.param("id"), Buffer.from(await file.arrayBuffer()));
    return c.text("OK");
  });
  app.use(async (c, next) => (c.req.header("authorization") === `Bearer ${token}` ? next() : refuse("revoked")));
  app.get("/files/:id", (c) => new Response(stage.files.get(c.req.param("id"))));
  app.post("/api/auth.test", (c) => c.json({ ok: true, user: "perdure", user_id: botId }));
  app.post("/api/chat.postEphemeral", (c) => c.json({ ok: true }));
  app.post("/api/files.getUploadURLExternal", (c) => {
    const id = stage.nextId();
    return c.json({ ok: true, file_id: id, upload_url: `${stage.origin}/upload/${id}` });
  });
  app.post("/api/files.completeUploadExternal", async (c) => {
    const { files, channel_id } = await c.req.parseBody<Record<string, string>>();
    const fault = stage.faultIn(chatOf(channel_id), false);
    if (fault) return refuse(fault);
    const id = stage.show(chatOf(channel_id), { file: stage.files.get(JSON.parse(files)[0].id) });
    return c.json({ ok: true, files: [{ id }] });
  });
  app.on("POST", ["/api/chat.postMessage", "/api/chat.update"], async (c) => {
    const { channel, thread_ts, ts, text, blocks } = await c.req.parseBody<Record<string, string>>();
    const [words, actions] = JSON.parse(blocks);
    const formatted = words.type === "markdown";
    const source = formatted ? words.text : words.elements[0].elements[0].text;
    const buttons = (actions?.elements ?? []).map((one) => ({ label: one.text.text, data: one.value }));
    const tooMuch =
      source.length > 12_000 || Buffer.byteLength(text) > 4000 || buttons.some(({ label }) => label.length > 75);
    if (forbid(tooMuch, "Over a limit") || forbid(!source.trim(), "An empty message")) return refuse("bad_format");
    const fault = stage.faultIn(chatOf(channel), formatted);
    if (fault) return refuse(fault);
    const pingsEveryone = /<!(channel|here|everyone)/.test(text + (formatted ? source : ""));
    const message = { text: formatted ? readMarkdown(source) : source, formatted, buttons, pingsEveryone };
    return c.json({
      ok: true,
      ts: ts ? stage.edit(stage.find(ts), message).id : stage.show(thread_ts ?? chatOf(channel), message),
    });
  });

  function send(type: "events_api" | "interactive" | "slash_commands", payload) {
    if (mode === "socket") {
      const envelope_id = stage.nextId();
      return socket.push(envelope_id, JSON.stringify({ type, envelope_id, payload }));
    }
    const json = JSON.stringify(payload);
    if (type === "events_api") return stage.deliver(json, signSlack(json));
    const form = new URLSearchParams(type === "interactive" ? { payload: json } : payload).toString();
    return stage.deliver(form, { ...signSlack(form), "content-type": "application/x-www-form-urlencoded" });
  }
  const callback = (event) => ({ type: "event_callback", authorizations: [{ user_id: botId, is_bot: true }], event });
  const messageOf = ({ from, group, text = "", mention, fromBot, quote, file }: Said) =>
    callback({
      type: "message",
      subtype: file && "file_share",
      channel: group ?? `D${from}`,
      channel_type: group ? "channel" : "im",
      ts: `1700000000.${stage.nextId()}`,
      user: from,
      bot_id: fromBot ? "B1" : undefined,
      text:
        (mention ? `<@${botId}> ` : "") + text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
      attachments: quote && [{ is_msg_unfurl: true, is_share: true, text: quote, author_name: "other" }],
      files: file && [
        {
          url_private: `${stage.origin}/files/${stage.keep(file.data)}`,
          name: file.name,
          mimetype: file.mediaType,
          size: file.data.length,
          subtype: file.kind === "voice" ? "slack_audio" : undefined,
        },
      ],
    });
  async function forge(said: Said, signature: "wrong" | "missing") {
    const body = JSON.stringify(messageOf(said));
    return (await stage.post(body, signature === "wrong" ? signSlack(body, undefined, "other") : {})).status;
  }
  return {
    ...stage.common,
    platform: "slack" as const,
    config: { token, mode, apiRoot: `${stage.origin}/api`, ...(mode === "socket" ? { appToken } : { signingSecret }) },
    can: { buttons: true, edit: true, groups: true, quotes: true, dedupe: false, format: true },
    unacknowledged: socket.waiting,
    forge: mode === "webhook" ? forge : undefined,
    say(said: Said) {
      const { from, group, text } = said;
      // Slack delivers no message that starts with a slash.
      if (text?.startsWith("/") && !said.mention) {
        const command = {
          command: "/perdure",
          text: text.slice(1),
          trigger_id: stage.nextId(),
          channel_id: group ?? `D${from}`,
        };
        return delivered(() => send("slash_commands", { ...command, user_id: from, user_name: `user${from}` }));
      }
      const message = messageOf(said);
      return delivered(() => send("events_api", message));
    },
    press({ from, group }, _message, value) {
      const press = {
        type: "block_actions",
        trigger_id: stage.nextId(),
        user: { id: from },
        channel: { id: group ?? `D${from}` },
      };
      return delivered(() => send("interactive", { ...press, actions: [{ type: "button", value }] }));
    },
    sendUnknown: async () => {
      await send("events_api", callback({ type: "something_new" }));
    },
  };
}
