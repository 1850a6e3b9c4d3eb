import type { RawFile } from "@discordjs/rest";
import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import type { Adapter, Content, Envelope } from "../adapter.ts";
import { downloadAtMost } from "../download.ts";
import { renderer } from "../renderer.ts";
import { discordApi } from "./api.ts";
import { listenToGateway } from "./gateway.ts";

const noPings = { allowed_mentions: { parse: [] } };
const flags = { noPreviews: 1 << 2, onlyForThem: 1 << 6 };

function bodyOf({ text, buttons = [] }: Content) {
  const all = buttons.map(({ label, data }) => ({ type: 2, style: 2, label, custom_id: data }));
  const rows = [all.slice(0, 5), all.slice(5)].filter((row) => row.length > 0);
  return {
    content: text,
    components: rows.map((components) => ({ type: 1, components })),
    flags: flags.noPreviews,
    ...noPings,
  };
}

export function discordAdapter(config: ConfigOf<"discord">): Adapter {
  const call = discordApi(config);
  const whoAmI = () => call((rest) => rest.get("/users/@me") as Promise<{ id: string; username: string }>);
  async function post({ place, key }: Envelope, body: object, files?: RawFile[]) {
    // A nonce has at most 25 characters.
    const nonce = Buffer.from(key.replaceAll("-", ""), "hex").toString("base64url");
    const request = { body: { ...body, nonce, enforce_nonce: true }, files };
    const sent = await call((rest) => rest.post(`/channels/${place.chatId}/messages`, request));
    return (sent as { id: string }).id;
  }
  return {
    buttons: true,
    identify: async () => (await whoAmI()).username,
    async listen(listener) {
      const { id } = await whoAmI();
      await call((rest) => listenToGateway({ ...config, rest, id }, listener));
    },
    download: (file, maxBytes) => downloadAtMost(file.ref, maxBytes),
    async answerPress({ id, pressRef }, text) {
      const body = { type: 4, data: { content: text, flags: flags.onlyForThem, ...noPings } };
      await call((rest) => rest.post(`/interactions/${id}/${pressRef}/callback`, { body, auth: false }));
    },
    render: renderer("discord"),
    send: (envelope, content) => post(envelope, bodyOf(content)),
    sendFile: (envelope, { name, mediaType, data }) =>
      post(envelope, noPings, [{ name, contentType: mediaType, data }]),
    editing: {
      everyMs: () => 1200,
      async edit(place, id, content) {
        await call((rest) => rest.patch(`/channels/${place.chatId}/messages/${id}`, { body: bodyOf(content) }));
      },
    },
  };
}
