import { createCipheriv, hash, randomBytes } from "node:crypto";
import { acknowledgedIn, eventFrame } from "./feishu-frames.ts";
import type { Said } from "./platform.ts";
import { acknowledgedSocket } from "./sockets.ts";
import { delivered, readMarkdown, startStage } from "./stage.ts";

const [appId, appSecret, encryptKey, verificationToken] = [
  "cli_0123456789abcdef",
  "dummy-secret",
  "dummy-key",
  "dummy-token",
];
const codes = { rate_limited: 99991400, bad_format: 230099, blocked: 230002, revoked: 99991663 };
const refuse = (fault) =>
  Response.json(
    { code: codes[fault], msg: fault },
    { status: fault === "rate_limited" ? 429 : 400, headers: { "x-ogw-ratelimit-reset": "1" } },
  );
const ok = (data = {}) => Response.json({ code: 0, msg: "success", data });

export function sealFeishu(event: unknown, key = encryptKey) {
  const iv = randomBytes(16);
  const cipher = createCipheriv("aes-256-cbc", hash("sha256", key, "buffer"), iv);
  // With spaces, so that only a check of the raw body passes.
  return `{ "encrypt": "${Buffer.concat([iv, cipher.update(JSON.stringify(event)), cipher.final()]).toString("base64")}" }`;
}
export const signFeishu = (body: string, key = encryptKey) => ({
  "x-lark-request-timestamp": "1700000000",
  "x-lark-request-nonce": "nonce",
  "x-lark-signature": hash("sha256", `1700000000nonce${key}${body}`),
});

export async function startFeishu(mode: "socket" | "webhook") {
  const stage = await startStage();
  const { app, forbid } = stage;
  const socket = acknowledgedSocket(stage, acknowledgedIn);
  const quotes = new Map<string, string>();
  const values = new Map<string, object>();
  const messages = "/open-apis/im/v1/messages";
  app.post("/open-apis/auth/v3/tenant_access_token/internal", async (c) =>
    c.json(
      (await c.req.json()).app_secret === appSecret
        ? { code: 0, tenant_access_token: "t-1", expire: 7200 }
        : { code: 10014, msg: "app secret invalid" },
    ),
  );
  app.post("/callback/ws/endpoint", () =>
    ok({
      URL: `${stage.socketUrl}/?device_id=1&service_id=1`,
      ClientConfig: { PingInterval: 120, ReconnectCount: -1, ReconnectInterval: 120, ReconnectNonce: 30 },
    }),
  );
  app.use(async (c, next) => (c.req.header("authorization") === "Bearer t-1" ? next() : refuse("revoked")));
  app.get("/open-apis/bot/v3/info", (c) => c.json({ code: 0, bot: { open_id: "ou_bot", app_name: "perdure" } }));
  app.get(`${messages}/:id/resources/:key`, (c) => new Response(stage.files.get(c.req.param("key"))));
  app.get(`${messages}/:id`, (c) =>
    ok({
      items: [
        {
          msg_type: "text",
          sender: { id: "ou_other" },
          body: { content: JSON.stringify({ text: quotes.get(c.req.param("id")) }) },
        },
      ],
    }),
  );
  app.post("/open-apis/im/v1/:kind{images|files}", async (c) => {
    const kind = c.req.param("kind").slice(0, -1);
    return ok({
      [`${kind}_key`]: stage.keep(Buffer.from(await ((await c.req.formData()).get(kind) as File).arrayBuffer())),
    });
  });
  function readCard({ body }) {
    const [words, ...actions] = body.elements;
    const buttons = actions.map(
      ({ text, behaviors: [{ value }] }) => (values.set(value.data, value), { label: text.content, data: value.data }),
    );
    if (words.tag !== "markdown") return { text: words.text.content, formatted: false, buttons };
    return {
      text: readMarkdown(words.content),
      formatted: true,
      buttons,
      pingsEveryone: /<at (user_)?id="?all/.test(words.content),
    };
  }
  app.post(`${messages}/:id/reply`, async (c) => {
    const { content, uuid, reply_in_thread } = await c.req.json();
    forbid(!reply_in_thread, "A reply that leaves its topic");
    return ok({ message_id: stage.show(c.req.param("id"), readCard(JSON.parse(content)), uuid) });
  });
  app.on(["POST", "PATCH"], `${messages}/:id?`, async (c) => {
    const raw = await c.req.text();
    const { receive_id, uuid, content } = JSON.parse(raw);
    if (forbid(Buffer.byteLength(raw) > 30_000 || uuid?.length > 50, "Over a limit")) return refuse("bad_format");
    const [card, earlier] = [JSON.parse(content), stage.find(c.req.param("id"))];
    const message = card.body
      ? readCard(card)
      : { formatted: false, file: stage.files.get(card.image_key ?? card.file_key) };
    const fault = stage.faultIn(earlier?.chat ?? receive_id, message.formatted);
    if (fault) return refuse(fault);
    return ok({
      message_id: earlier
        ? stage.edit(earlier, message).id
        : stage.sentBefore(uuid) || stage.show(receive_id, message, uuid),
    });
  });

  const envelope = (event_type: string, event) => ({
    schema: "2.0",
    header: { event_type, event_id: stage.nextId() },
    event,
  });
  function send(event) {
    const [id, body] = [stage.nextId(), sealFeishu(event)];
    return mode === "socket" ? socket.push(id, eventFrame(id, event)) : stage.deliver(body, signFeishu(body));
  }
  function contentOf({ text = "", mention, file }: Said): [string, object] {
    if (!file) return ["text", { text: mention ? `@_user_1 ${text}` : text }];
    const key = stage.keep(file.data);
    if (file.kind === "voice") return ["audio", { file_key: key, duration: 1000 }];
    if (!text)
      return file.kind === "photo" ? ["image", { image_key: key }] : ["file", { file_key: key, file_name: file.name }];
    const attached =
      file.kind === "photo" ? { tag: "img", image_key: key } : { tag: "media", file_key: key, file_name: file.name };
    return ["post", { title: "", content: [[{ tag: "text", text }], [attached]] }];
  }
  function messageOf(said: Said) {
    const [[message_type, content], parent_id] = [contentOf(said), said.quote && stage.nextId()];
    quotes.set(parent_id, said.quote);
    return envelope("im.message.receive_v1", {
      sender: { sender_id: { open_id: said.from }, sender_type: said.fromBot ? "bot" : "user" },
      message: {
        message_id: `om_${stage.nextId()}`,
        chat_id: said.group ?? said.from,
        chat_type: said.group ? "group" : "p2p",
        parent_id,
        message_type,
        content: JSON.stringify(content),
        mentions: said.mention ? [{ key: "@_user_1", name: "perdure", id: { open_id: "ou_bot" } }] : undefined,
      },
    });
  }
  async function forge(said: Said, signature: "wrong" | "missing") {
    const body = sealFeishu(messageOf(said));
    return (await stage.post(body, signature === "wrong" ? signFeishu(body, "other") : {})).status;
  }
  return {
    ...stage.common,
    platform: "feishu" as const,
    config: {
      appId,
      appSecret,
      mode,
      apiRoot: stage.origin,
      ...(mode === "webhook" && { encryptKey, verificationToken }),
    },
    can: { buttons: true, edit: true, groups: true, quotes: true, dedupe: true, format: true },
    unacknowledged: socket.waiting,
    forge: mode === "webhook" ? forge : undefined,
    say(said: Said) {
      const message = messageOf(said);
      return delivered(() => send(message));
    },
    press({ from, group }, _message, data) {
      const value = values.get(data) ?? { data, isGroup: Boolean(group) };
      const press = envelope("card.action.trigger", {
        operator: { open_id: from },
        context: { open_chat_id: group ?? from },
        action: { value },
      });
      return delivered(() => send(press));
    },
    sendUnknown: async () => {
      await send(envelope("im.something.new_v1", {}));
    },
  };
}
