import { z } from "zod";
import type { ChannelEvent } from "../adapter.ts";

const file = z.object({
  url_private: z.string().optional(),
  name: z.string().default("file"),
  mimetype: z.string().default("application/octet-stream"),
  size: z.number().optional(),
  subtype: z.string().optional(),
});

const message = z.object({
  authorizations: z.array(z.object({ user_id: z.string(), is_bot: z.boolean().optional() })).default([]),
  event: z.object({
    type: z.literal("message"),
    // The other subtypes are edits, deletions and notices.
    subtype: z.enum(["file_share", "thread_broadcast"]).optional(),
    channel: z.string(),
    channel_type: z.string(),
    ts: z.string(),
    thread_ts: z.string().optional(),
    parent_user_id: z.string().optional(),
    user: z.string(),
    user_profile: z.object({ real_name: z.string().optional() }).optional(),
    bot_id: z.string().nullish(),
    text: z.string().default(""),
    files: z.array(file).default([]),
    attachments: z
      .array(
        z.object({
          is_msg_unfurl: z.boolean().optional(),
          text: z.string().optional(),
          author_name: z.string().optional(),
        }),
      )
      .default([]),
  }),
});

const press = z.object({
  type: z.literal("block_actions"),
  trigger_id: z.string(),
  user: z.object({ id: z.string(), username: z.string().optional() }),
  channel: z.object({ id: z.string() }),
  message: z.object({ ts: z.string().optional(), thread_ts: z.string().optional() }).optional(),
  actions: z.tuple([z.object({ value: z.string() })]),
});

const command = z.object({
  command: z.string(),
  text: z.string(),
  trigger_id: z.string(),
  channel_id: z.string(),
  user_id: z.string(),
  user_name: z.string(),
});

const placeOf = (chatId: string, topicId?: string) => ({ chatId, topicId, isGroup: !chatId.startsWith("D") });

const readable = (text: string) =>
  text
    .replace(/<((?:https?|mailto):[^<>|]*)(?:\|([^<>]*))?>/g, (_, url: string, label?: string) =>
      label && !url.endsWith(label) ? `${label} (${url})` : (label ?? url),
    )
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&")
    .trim();

function parseMessage({ event, authorizations }: z.infer<typeof message>): ChannelEvent[] {
  const botId = authorizations.find((one) => one.is_bot)?.user_id;
  if (event.user === botId) return [];
  const mention = `<@${botId}>`;
  const shared = event.attachments.find((one) => one.is_msg_unfurl);
  return [
    {
      type: "message",
      id: `${event.channel}:${event.ts}`,
      place: { ...placeOf(event.channel, event.thread_ts), isGroup: event.channel_type !== "im" },
      sender: { id: event.user, name: event.user_profile?.real_name ?? event.user, isBot: Boolean(event.bot_id) },
      text: readable(event.text.replaceAll(mention, "")),
      mentioned: event.text.includes(mention) || (botId !== undefined && event.parent_user_id === botId),
      files: event.files.flatMap(({ url_private: ref, name, mimetype: mediaType, size: bytes, subtype }) =>
        ref ? [{ ref, name, mediaType, bytes, voice: subtype === "slack_audio" ? {} : undefined }] : [],
      ),
      quote: shared?.text ? { text: readable(shared.text), author: shared.author_name } : undefined,
    },
  ];
}

export function parsePayload(payload: unknown): ChannelEvent[] {
  const said = message.safeParse(payload).data;
  if (said) return parseMessage(said);
  const pressed = press.safeParse(payload).data;
  if (pressed) {
    const { trigger_id: id, user, channel, actions } = pressed;
    const sender = { id: user.id, name: user.username ?? user.id };
    // A message that has replies names itself as its thread.
    const { ts, thread_ts } = pressed.message ?? {};
    return [
      {
        type: "press",
        id,
        place: placeOf(channel.id, thread_ts === ts ? undefined : thread_ts),
        sender,
        data: actions[0].value,
      },
    ];
  }
  // Slack keeps messages that start with a slash for itself, so "/perdure new" stands for "/new".
  const typed = command.safeParse(payload).data;
  if (!typed) return [];
  const sender = { id: typed.user_id, name: typed.user_name };
  const text = `/${readable(typed.text) || "help"}`;
  return [
    {
      type: "message",
      id: typed.trigger_id,
      place: placeOf(typed.channel_id),
      sender,
      text,
      mentioned: true,
      files: [],
    },
  ];
}
