import { createPrivateKey, sign } from "node:crypto";
import type { Said } from "./platform.ts";
import { gateway } from "./sockets.ts";
import { delivered, readMarkdown, startStage } from "./stage.ts";

const [appId, appSecret, token] = ["1111", "dummy-secret", "dummy-access"];
const refusals = {
  rate_limited: [429, { code: 22009 }],
  bad_format: [400, { code: 304036 }],
  blocked: [200, { err_code: 40054013 }],
  revoked: [401, { code: 11244 }],
  closed: [400, { code: 11255, err_code: 40034128 }],
  duplicate: [400, { err_code: 40054005 }],
};
const refuse = (fault) =>
  Response.json(
    { ...refusals[fault][1], message: fault },
    { status: refusals[fault][0], headers: { "retry-after": "1" } },
  );

export function signQq(text: string, secret = appSecret) {
  const seed = Buffer.from(secret.repeat(32).slice(0, 32)).toString("hex");
  const key = createPrivateKey({
    key: Buffer.from(`302e020100300506032b657004220420${seed}`, "hex"),
    format: "der",
    type: "pkcs8",
  });
  return sign(null, Buffer.from(text), key).toString("hex");
}
const signed = (body: string, secret?: string) => ({
  "x-signature-timestamp": "1700000000",
  "x-signature-ed25519": signQq(`1700000000${body}`, secret),
});

export async function startQq(mode: "socket" | "webhook") {
  const stage = await startStage();
  const { app, forbid } = stage;
  const dispatch = gateway(stage, `QQBot ${token}`, 1 << 25);
  /** By the id of the message that opened each. */
  const windows = new Map<string, { chat: string; left: number }>();
  app.post("/token", async (c) =>
    c.json(
      (await c.req.json()).clientSecret === appSecret
        ? { access_token: token, expires_in: "7200" }
        : { code: 100016, message: "invalid appid or secret" },
    ),
  );
  app.get("/files/:id", (c) => new Response(stage.files.get(c.req.param("id"))));
  app.use(async (c, next) => (c.req.header("authorization") === `QQBot ${token}` ? next() : refuse("revoked")));
  app.get("/gateway", (c) => c.json({ url: stage.socketUrl }));
  app.get("/users/@me", (c) => c.json({ id: "42", username: "perdure" }));
  app.post("/v2/:kind/:chat/files", async (c) =>
    c.json({ file_info: stage.keep(Buffer.from((await c.req.json()).file_data, "base64")) }),
  );
  app.post("/v2/:kind/:chat/messages", async (c) => {
    const { chat } = c.req.param();
    const { msg_type, markdown, content, media, msg_id, msg_seq = 1 } = await c.req.json();
    const formatted = msg_type === 2;
    const [source, key, window] = [formatted ? markdown.content : content, `${msg_id}:${msg_seq}`, windows.get(msg_id)];
    if (forbid(source.length > 4000, "Over a limit")) return refuse("bad_format");
    const fault = stage.faultIn(chat, formatted);
    if (fault) return refuse(fault);
    if (stage.sentBefore(key)) return refuse("duplicate");
    if (window?.chat !== chat || window.left === 0) return refuse("closed");
    window.left--;
    const text = formatted ? readMarkdown(source) : source.trim();
    const message = {
      text,
      formatted,
      file: stage.files.get(media?.file_info),
      pingsEveryone: /<qqbot-at-everyone|@everyone/.test(source),
    };
    return c.json({ id: stage.show(chat, message, key) });
  });

  function send({ t, d }) {
    const body = JSON.stringify({ op: 0, t, d });
    return mode === "socket" ? dispatch(t, d) : stage.deliver(body, signed(body));
  }
  function messageOf({ from, group, text = "", mention, fromBot, quote, file }: Said) {
    const id = `ROBOT1.0_${stage.nextId()}`;
    windows.set(id, { chat: group ?? from, left: group ? 5 : 4 });
    const url = file && `${stage.origin}/files/${stage.keep(file.data)}`;
    const kinds = {
      photo: { content_type: file?.mediaType },
      file: { content_type: "file" },
      voice: { content_type: "voice", voice_wav_url: url },
    };
    const d = {
      id,
      content: group ? ` ${text}` : text,
      group_openid: group,
      author: { [group ? "member_openid" : "user_openid"]: from, bot: fromBot },
      attachments: file && [{ url, filename: file.name, size: file.data.length, ...kinds[file.kind] }],
      ...(quote && { message_type: 103, msg_elements: [{ content: quote }] }),
    };
    return { t: group ? (mention ? "GROUP_AT_MESSAGE_CREATE" : "GROUP_MESSAGE_CREATE") : "C2C_MESSAGE_CREATE", d };
  }
  async function forge(said: Said, signature: "wrong" | "missing") {
    const body = JSON.stringify({ op: 0, ...messageOf(said) });
    return (await stage.post(body, signature === "wrong" ? signed(body, "other") : {})).status;
  }
  return {
    ...stage.common,
    platform: "qq" as const,
    config: { appId, appSecret, mode, apiRoot: stage.origin, tokenUrl: `${stage.origin}/token` },
    can: { buttons: false, edit: false, groups: true, quotes: true, dedupe: true, format: true },
    forge: mode === "webhook" ? forge : undefined,
    say(said: Said) {
      const message = messageOf(said);
      return delivered(() => send(message));
    },
    press: () => Promise.reject(new Error("The bot sends no buttons on QQ.")),
    sendUnknown: async () => {
      await send({ t: "SOMETHING_NEW", d: {} });
    },
    closeWindow(chat: string) {
      for (const window of windows.values()) if (window.chat === chat) window.left = 0;
    },
  };
}
