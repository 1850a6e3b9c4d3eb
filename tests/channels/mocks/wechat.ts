import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { Said } from "./platform.ts";
import { delivered, startStage } from "./stage.ts";

const token = "dummy-wechat-token";
const refusals = {
  blocked: { ret: -3, errmsg: "blocked" },
  revoked: { errcode: -14, errmsg: "session timeout" },
  closed: { ret: -2 },
};
const refuse = (fault) =>
  fault === "rate_limited"
    ? new Response("", { status: 429, headers: { "retry-after": "1" } })
    : Response.json(refusals[fault]);
const through = (cipher, data: Buffer) => Buffer.concat([cipher.update(data), cipher.final()]);

export async function startWechat() {
  const stage = await startStage();
  const { app, forbid } = stage;
  const [updates, arrivals] = [[] as string[], new EventEmitter()];
  const windows = new Map<string, { token: string; left: number }>();
  const checksums = new Map<string, string>();
  // The first code expires. The second asks for the digits that the phone shows.
  let codes = 0;
  app.post("/ilink/bot/get_bot_qrcode", (c) =>
    c.json({ qrcode: `code${++codes}`, qrcode_img_content: `${stage.origin}/scan/${codes}` }),
  );
  app.get("/ilink/bot/get_qrcode_status", (c) => {
    if (c.req.query("qrcode") === "code1") return c.json({ status: "expired" });
    if (c.req.query("verify_code") !== "1234") return c.json({ status: "need_verifycode" });
    return c.json({ status: "confirmed", bot_token: token, baseurl: stage.origin, ilink_user_id: "owner@im.wechat" });
  });
  app.get("/cdn/download", (c) => new Response(stage.files.get(c.req.query("encrypted_query_param"))));
  app.post("/cdn/upload", async (c) => {
    stage.files.set(c.req.query("filekey"), Buffer.from(await c.req.arrayBuffer()));
    return c.body(null, 200, { "x-encrypted-param": c.req.query("filekey") });
  });
  app.use(async (c, next) => (c.req.header("authorization") === `Bearer ${token}` ? next() : refuse("revoked")));
  app.post("/ilink/bot/msg/notifystart", (c) => c.json({ ret: 0 }));
  app.post("/ilink/bot/getupdates", async (c) => {
    const seen = Number((await c.req.json()).get_updates_buf);
    if (seen === updates.length) await once(arrivals, "message");
    return c.body(`{"msgs":[${updates.slice(seen).join()}],"get_updates_buf":"${updates.length}"}`);
  });
  app.post("/ilink/bot/getuploadurl", async (c) => {
    const { filekey, rawfilemd5 } = await c.req.json();
    checksums.set(filekey, rawfilemd5);
    return c.json({ upload_param: "slot" });
  });
  function open({ encrypt_query_param: id, aes_key }) {
    const data = through(createDecipheriv("aes-128-ecb", Buffer.from(atob(aes_key), "hex"), null), stage.files.get(id));
    forbid(hash("md5", data) !== checksums.get(id), "A wrong checksum");
    return data;
  }
  app.post("/ilink/bot/sendmessage", async (c) => {
    const {
      to_user_id: chat,
      context_token,
      item_list: [item],
    } = (await c.req.json()).msg;
    const [text, media, window] = [
      item.text_item?.text ?? "",
      (item.image_item ?? item.file_item)?.media,
      windows.get(chat),
    ];
    if (forbid(text.length > 4000, "Over a limit") || forbid(!context_token, "No context token"))
      return refuse("closed");
    const fault = stage.faultIn(chat, false);
    if (fault) return refuse(fault);
    if (!window?.left) return refuse("closed");
    // An earlier message's token gets no share of the new window.
    if (window.token === context_token) window.left--;
    return c.body(`{"message_id":${stage.show(chat, { text, file: media && open(media) })}}`);
  });

  function itemOf({ kind, name, data }: Said["file"]) {
    const key = randomBytes(16);
    const encrypt_query_param = stage.keep(through(createCipheriv("aes-128-ecb", key, null), data));
    if (kind === "photo")
      return { type: 2, image_item: { media: { encrypt_query_param, aes_key: key.toString("base64") } } };
    const media = { encrypt_query_param, aes_key: btoa(key.toString("hex")) };
    return kind === "voice"
      ? { type: 3, voice_item: { media } }
      : { type: 4, file_item: { media, file_name: name, len: String(data.length) } };
  }
  function push(message: object) {
    // Ids that differ only past what a double holds.
    const json = `{"message_id":74000000000000${stage.nextId().padStart(5, "0")},${JSON.stringify(message).slice(1)}`;
    return delivered(() => (updates.push(json), arrivals.emit("message")));
  }
  return {
    ...stage.common,
    platform: "wechat" as const,
    config: { token, apiRoot: stage.origin, cdnRoot: `${stage.origin}/cdn`, sendEveryMs: 0 },
    can: { buttons: false, edit: false, groups: false, quotes: true, dedupe: false, format: false },
    say({ from, text, fromBot, quote, file }: Said) {
      const context_token = `context${stage.nextId()}`;
      windows.set(from, { token: context_token, left: 10 });
      const ref_msg = quote && { message_item: { type: 1, text_item: { text: quote } } };
      const item_list = [text && { type: 1, text_item: { text }, ref_msg }, file && itemOf(file)].filter(Boolean);
      return push({ from_user_id: from, group_id: "", message_type: fromBot ? 2 : 1, context_token, item_list });
    },
    press: () => Promise.reject(new Error("WeChat has no buttons.")),
    sendUnknown: async () => {
      await push({ from_user_id: "1", message_type: 1, item_list: [{ type: 99 }] });
    },
    closeWindow: (chat: string) => void windows.delete(chat),
  };
}
