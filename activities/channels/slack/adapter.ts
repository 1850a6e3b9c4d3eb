import type { KnownBlock } from "@slack/web-api";
import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import { type Adapter, ChannelError, type Content } from "../adapter.ts";
import { downloadAtMost } from "../download.ts";
import { renderer } from "../renderer.ts";
import { slackApi } from "./api.ts";
import { listenToSocket, slackWebhook } from "./inbound.ts";

const escape = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function bodyOf({ text, form, buttons = [] }: Content) {
  const blocks: KnownBlock[] = [
    form === "formatted"
      ? { type: "markdown", text }
      : { type: "rich_text", elements: [{ type: "rich_text_section", elements: [{ type: "text", text }] }] },
  ];
  const elements = buttons.map(({ label, data }, index) => ({
    type: "button" as const,
    action_id: `button_${index}`,
    text: { type: "plain_text" as const, text: label },
    value: data,
  }));
  if (elements.length > 0) blocks.push({ type: "actions", elements });
  // `text` is for notifications, and Slack reads mentions in it. An edit refuses more than 4,000 bytes.
  return { blocks, text: escape(text.slice(0, 300).toWellFormed()) };
}

export function slackAdapter(config: ConfigOf<"slack">): Adapter {
  const call = slackApi(config);
  return {
    buttons: true,
    identify: async () => (await call((client) => client.auth.test())).user!,
    ...(config.mode === "webhook"
      ? { webhook: slackWebhook(config.signingSecret!) }
      : { listen: (listener) => call(() => listenToSocket(config, listener)) }),
    async download({ ref }, maxBytes) {
      // The address of a linked file is of its sender's choosing, and must not be given the token.
      const [file, api] = [new URL(ref), new URL(config.apiRoot)];
      if (file.origin !== api.origin && file.origin !== `https://files.${api.host}`) {
        throw new ChannelError("rejected", "That file is not stored in Slack.");
      }
      return downloadAtMost(ref, maxBytes, { authorization: `Bearer ${config.token}` });
    },
    async answerPress({ place, sender }, text) {
      const note = { channel: place.chatId, thread_ts: place.topicId, user: sender.id, text: escape(text) };
      await call((client) => client.chat.postEphemeral(note));
    },
    render: renderer("slack"),
    async send({ place }, content) {
      const message = { channel: place.chatId, thread_ts: place.topicId, unfurl_links: false, unfurl_media: false };
      return (await call((client) => client.chat.postMessage({ ...message, ...bodyOf(content) }))).ts!;
    },
    async sendFile({ place }, { name, data }) {
      const [file, channel_id] = [{ file: data, filename: name }, place.chatId];
      const upload = place.topicId ? { ...file, channel_id, thread_ts: place.topicId } : { ...file, channel_id };
      const { files } = await call((client) => client.filesUploadV2(upload));
      return files[0]!.files![0]!.id!;
    },
    editing: {
      // `chat.update` allows about 50 calls a minute.
      everyMs: () => 1500,
      async edit(place, ts, content) {
        await call((client) => client.chat.update({ channel: place.chatId, ts, ...bodyOf(content) }));
      },
    },
  };
}
