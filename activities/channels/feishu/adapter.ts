import type { ReadStream } from "node:fs";
import { Readable } from "node:stream";
import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import { type Adapter, ChannelError, type Envelope } from "../adapter.ts";
import { readAtMost } from "../download.ts";
import { remembered } from "../load-library.ts";
import { renderer } from "../renderer.ts";
import { feishuApi } from "./api.ts";
import { cardOf, readContent } from "./content.ts";
import { feishuWebhook, listenToSocket } from "./inbound.ts";
import type { Lookups } from "./parse.ts";

const messages = "/open-apis/im/v1/messages";
type Stored = { data: { items: [{ msg_type: string; body: { content: string }; sender: { id: string } }] } };

export function feishuAdapter(config: ConfigOf<"feishu">): Adapter {
  const call = feishuApi(config);
  const get = <Result>(url: string, options: object = {}) =>
    call((client) => client.request<Result>({ method: "GET", url, ...options }));
  async function whoAmI() {
    const { bot } = await get<{ bot?: { open_id: string; app_name: string } }>("/open-apis/bot/v3/info");
    if (!bot) throw new ChannelError("rejected", "The Feishu app has no bot. Add that feature, and publish the app.");
    return bot;
  }
  const lookups: Lookups = {
    botId: remembered(async () => (await whoAmI()).open_id),
    // Feishu waits 3 s for the acknowledgement, and a message is worth more than its quote.
    quoted: (id) =>
      get<Stored>(`${messages}/${id}`, { timeout: 1500, params: { card_msg_content_type: "user_card_content" } })
        .then(
          ({
            data: {
              items: [{ msg_type, body, sender }],
            },
          }) => ({
            text: readContent(id, msg_type, body.content).text,
            byBot: sender.id === config.appId,
          }),
        )
        .catch(() => undefined),
  };
  async function post({ place, key }: Envelope, msg_type: string, content: string) {
    const message = { msg_type, content, uuid: key };
    const sent = await call(({ im }) =>
      place.topicId
        ? im.message.reply({ path: { message_id: place.topicId }, data: { ...message, reply_in_thread: true } })
        : im.message.create({ params: { receive_id_type: "chat_id" }, data: { ...message, receive_id: place.chatId } }),
    );
    if (!sent.data?.message_id) throw new ChannelError("rejected", `Feishu: ${sent.msg} (${sent.code})`);
    return sent.data.message_id;
  }
  return {
    buttons: true,
    identify: async () => (await whoAmI()).app_name,
    ...(config.mode === "webhook"
      ? { webhook: feishuWebhook(config, lookups) }
      : { listen: (listener) => listenToSocket(config, lookups, listener) }),
    download: async ({ ref }, maxBytes) =>
      readAtMost(await get<Readable>(`${messages}/${ref}`, { responseType: "stream" }), maxBytes),
    render: renderer("feishu"),
    send: (envelope, content) => post(envelope, "interactive", cardOf(content, envelope.place)),
    async sendFile(envelope, { name, mediaType, data }) {
      const isImage = mediaType.startsWith("image/");
      // The library sends a buffer, or a stream without a name, as a text field.
      const file = () => Object.assign(Readable.from(data), { name }) as unknown as ReadStream;
      const key = await call<object | null>(({ im }) =>
        isImage
          ? im.image.create({ data: { image_type: "message", image: file() } })
          : im.file.create({ data: { file_type: "stream", file_name: name, file: file() } }),
      );
      return post(envelope, isImage ? "image" : "file", JSON.stringify(key));
    },
    editing: {
      everyMs: () => 1000,
      async edit(place, message_id, content) {
        await call(({ im }) => im.message.patch({ path: { message_id }, data: { content: cardOf(content, place) } }));
      },
    },
  };
}
