import type { Said } from "./platform.ts";
import { gateway } from "./sockets.ts";
import { delivered, readMarkdown, startStage } from "./stage.ts";

const token = "dummy-discord-token";
const bot = { id: "42", username: "perdure", bot: true };
const refusals = {
  rate_limited: [429, { message: "You are being rate limited.", retry_after: 1, global: false }],
  bad_format: [400, { code: 50035, message: "Invalid Form Body" }],
  blocked: [403, { code: 50007, message: "Cannot send messages to this user" }],
  revoked: [401, { code: 0, message: "401: Unauthorized" }],
} as const;

export async function startDiscord() {
  const stage = await startStage();
  const { app, forbid } = stage;
  const dispatch = gateway(stage, token, (1 << 9) | (1 << 12));
  const refuse = (fault) => {
    const [status, body] = refusals[fault];
    return Response.json(body, { status, headers: { "retry-after": "1" } });
  };
  app.post("/api/v10/interactions/:id/:token/callback", (c) => c.body(null, 204));
  app.get("/files/:id", (c) => new Response(stage.files.get(c.req.param("id"))));
  app.use(async (c, next) => (c.req.header("authorization") === `Bot ${token}` ? next() : refuse("revoked")));
  app.get("/api/v10/users/@me", (c) => c.json(bot));
  app.get("/api/v10/gateway/bot", (c) =>
    c.json({
      url: stage.socketUrl,
      shards: 1,
      session_start_limit: { remaining: 1000, reset_after: 1e6, max_concurrency: 1 },
    }),
  );
  app.on(["POST", "PATCH"], "/api/v10/channels/:chat/messages/:id?", async (c) => {
    const { chat, id } = c.req.param();
    const form = c.req.header("content-type").startsWith("multipart") ? await c.req.formData() : undefined;
    const body = form ? JSON.parse(form.get("payload_json") as string) : await c.req.json();
    const { content = "", components = [], nonce = "" } = body;
    const buttons = components
      .flatMap((row) => row.components)
      .map((one) => ({ label: one.label, data: one.custom_id }));
    const tooMuch =
      content.length > 2000 ||
      nonce.length > 25 ||
      components.some((row) => row.components.length > 5) ||
      buttons.some(({ label, data }) => label.length > 80 || data.length > 100);
    if (forbid(tooMuch, "Over a limit") || forbid(!form && !content.trim(), "An empty message"))
      return refuse("bad_format");
    // Discord has no plain form: a text without markup stands for one.
    const formatted = /\*\*|`|\]\(/.test(content);
    const fault = stage.faultIn(chat, formatted);
    if (fault) return refuse(fault);
    const pingsEveryone =
      /@everyone|@here/.test(content) && (body.allowed_mentions?.parse ?? ["everyone"]).includes("everyone");
    const file = form && Buffer.from(await (form.get("files[0]") as File).arrayBuffer());
    const message = { text: readMarkdown(content), formatted, buttons, pingsEveryone, file };
    if (!id) return c.json({ id: (body.enforce_nonce && stage.sentBefore(nonce)) || stage.show(chat, message, nonce) });
    return c.json({ id: stage.edit(stage.find(id), message).id });
  });

  const where = ({ from, group }) => ({ id: stage.nextId(), channel_id: group ?? from, guild_id: group && "7" });
  return {
    ...stage.common,
    platform: "discord" as const,
    config: { token, apiRoot: `${stage.origin}/api` },
    can: { buttons: true, edit: true, groups: true, quotes: true, dedupe: true, format: true },
    say({ from, group, text = "", mention, fromBot, quote, file }: Said) {
      const attachment = file && {
        url: `${stage.origin}/files/${stage.keep(file.data)}`,
        filename: file.name,
        size: file.data.length,
        content_type: file.mediaType,
        waveform: file.kind === "voice" ? "AAAA" : undefined,
      };
      const message = {
        ...where({ from, group }),
        type: quote ? 19 : 0,
        author: { id: from, username: `user${from}`, global_name: null, bot: fromBot },
        content: mention ? `<@${bot.id}> ${text}` : text,
        mentions: mention ? [bot] : [],
        attachments: file ? [attachment] : [],
        referenced_message: quote ? { author: { id: "9", username: "other" }, content: quote } : null,
      };
      return delivered(() => dispatch("MESSAGE_CREATE", message));
    },
    press(by, _message, data) {
      const user = { id: by.from, username: `user${by.from}` };
      const press = {
        ...where(by),
        type: 3,
        token: "press",
        data: { custom_id: data },
        ...(by.group ? { member: { user } } : { user }),
      };
      return delivered(() => dispatch("INTERACTION_CREATE", press));
    },
    sendUnknown: async () => dispatch("SOMETHING_NEW", { id: "1" }),
  };
}
