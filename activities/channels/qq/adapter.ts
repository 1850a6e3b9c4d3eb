import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import type { Adapter, Envelope, Place } from "../adapter.ts";
import { downloadAtMost } from "../download.ts";
import { renderer } from "../renderer.ts";
import { qqApi } from "./api.ts";
import { listenToGateway } from "./gateway.ts";
import { qqWebhook } from "./webhook.ts";

const pathOf = ({ chatId, isGroup }: Place) => `/v2/${isGroup ? "groups" : "users"}/${encodeURIComponent(chatId)}`;

export function qqAdapter(config: ConfigOf<"qq">): Adapter {
  const api = qqApi(config);
  async function post({ place, key, replyTo }: Envelope, message: object) {
    const body = { ...message, msg_id: replyTo?.ref, msg_seq: replyTo?.sequence };
    return (await api.call<{ id: string }>(`${pathOf(place)}/messages`, body)).id ?? key;
  }
  return {
    buttons: false,
    replyWindow: ({ isGroup }) => (isGroup ? { ms: 5 * 60_000, messages: 5 } : { ms: 60 * 60_000, messages: 4 }),
    identify: async () => (await api.call<{ username: string }>("/users/@me")).username!,
    ...(config.mode === "webhook"
      ? { webhook: qqWebhook(config.appSecret) }
      : { listen: (listener) => listenToGateway(api, listener) }),
    download: (file, maxBytes) => downloadAtMost(file.ref, maxBytes),
    render: renderer("qq"),
    send: (envelope, { text, form }) =>
      post(
        envelope,
        form === "formatted" ? { msg_type: 2, markdown: { content: text } } : { msg_type: 0, content: text },
      ),
    async sendFile(envelope, { name, mediaType, data }) {
      const file_type = /^image\/(png|jpeg)$/.test(mediaType) ? 1 : 4;
      const upload = { file_type, file_name: name, file_data: data.toString("base64"), srv_send_msg: false };
      const { file_info } = await api.call<{ file_info: string }>(`${pathOf(envelope.place)}/files`, upload);
      return post(envelope, { msg_type: 7, content: " ", media: { file_info } });
    },
  };
}
