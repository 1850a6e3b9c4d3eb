import { z } from "zod";
import type { ChannelEvent } from "../adapter.ts";
import { readContent } from "./content.ts";

const openId = z.object({ open_id: z.string() });

const received = z.object({
  event_type: z.literal("im.message.receive_v1"),
  sender: z.object({ sender_id: openId, sender_type: z.string() }),
  message: z.object({
    message_id: z.string(),
    chat_id: z.string(),
    chat_type: z.string(),
    thread_id: z.string().optional(),
    root_id: z.string().optional(),
    parent_id: z.string().optional(),
    message_type: z.enum(["text", "post", "image", "file", "audio", "media"]),
    content: z.string(),
    mentions: z.array(z.object({ key: z.string(), name: z.string(), id: openId })).default([]),
  }),
});

const press = z.object({
  event_type: z.literal("card.action.trigger"),
  event_id: z.string(),
  operator: openId,
  context: z.object({ open_chat_id: z.string() }),
  action: z.object({ value: z.object({ data: z.string(), isGroup: z.boolean(), topicId: z.string().optional() }) }),
});

export interface Lookups {
  botId: () => Promise<string>;
  /** An event names the message that it replies to, without its text. */
  quoted: (messageId: string) => Promise<{ text: string; byBot: boolean } | undefined>;
}

/** `fields` is an event's header and body in one object, as the library hands them over. */
export async function parseEvent(fields: unknown, lookups: Lookups): Promise<ChannelEvent[]> {
  const pressed = press.safeParse(fields).data;
  if (pressed) {
    const [{ data, ...place }, id] = [pressed.action.value, pressed.operator.open_id];
    return [
      {
        type: "press",
        id: pressed.event_id,
        place: { ...place, chatId: pressed.context.open_chat_id },
        sender: { id, name: id },
        data,
      },
    ];
  }
  const said = received.safeParse(fields).data;
  if (!said) return [];
  const { message, sender } = said;
  const topicId = message.thread_id ? message.root_id || message.message_id : undefined;
  const [botId, quoted] = await Promise.all([
    message.mentions.length > 0 ? lookups.botId() : undefined,
    message.parent_id && message.parent_id !== topicId ? lookups.quoted(message.parent_id) : undefined,
  ]);
  const names = new Map(message.mentions.map(({ key, id, name }) => [key, id.open_id === botId ? "" : `@${name}`]));
  const { text, files } = readContent(message.message_id, message.message_type, message.content);
  const id = sender.sender_id.open_id;
  return [
    {
      type: "message",
      // A repeated message may come with a new event id.
      id: message.message_id,
      place: { chatId: message.chat_id, topicId, isGroup: message.chat_type !== "p2p" },
      sender: { id, name: id, isBot: sender.sender_type !== "user" },
      text: text.replace(/@_user_\d+/g, (key) => names.get(key) ?? key).trim(),
      mentioned: message.mentions.some((mention) => mention.id.open_id === botId) || quoted?.byBot === true,
      files,
      quote: quoted && { text: quoted.text },
    },
  ];
}
