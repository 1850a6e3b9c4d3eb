import { z } from "zod";
import type { ChannelEvent, IncomingFile, Place } from "../adapter.ts";

const words = z.string().optional();
const number = z.number().optional();
const from = z.object({
  id: z.number(),
  first_name: words,
  last_name: words,
  username: words,
  is_bot: z.boolean().optional(),
});
const attached = z.object({ file_id: z.string(), file_size: number, file_name: words, mime_type: words });
const placed = z.object({
  chat: z.object({ id: z.number(), type: z.string() }),
  is_topic_message: z.boolean().optional(),
  message_thread_id: number,
});
const said = placed.extend({
  from,
  text: words,
  caption: words,
  photo: z.array(attached).optional(),
  voice: attached.optional(),
  document: attached.optional(),
  audio: attached.optional(),
  video: attached.optional(),
  quote: z.object({ text: words }).optional(),
  reply_to_message: z
    .object({ from: from.optional(), text: words, caption: words, forum_topic_created: z.unknown().optional() })
    .optional(),
});
const anyUpdate = z.object({
  update_id: z.int(),
  message: said.optional(),
  callback_query: z.object({ id: z.string(), from, message: placed, data: z.string() }).optional(),
});
type User = z.infer<typeof from>;
type Message = z.infer<typeof said>;

const nameOf = ({ first_name, last_name, username, id }: User) =>
  [first_name, last_name].filter(Boolean).join(" ") || username || String(id);

const senderOf = (user: User) => ({ id: String(user.id), name: nameOf(user), isBot: user.is_bot });

/** Outside a forum, `message_thread_id` is just the message that was replied to. */
const placeOf = ({ chat, is_topic_message, message_thread_id }: z.infer<typeof placed>): Place => ({
  chatId: String(chat.id),
  isGroup: ["group", "supergroup", "channel"].includes(chat.type),
  ...(is_topic_message && { topicId: String(message_thread_id) }),
});

function filesOf({ photo, voice, document, audio, video }: Message): IncomingFile[] {
  const file = (it: z.infer<typeof attached>, name: string, mediaType: string): IncomingFile => ({
    ref: it.file_id,
    name: it.file_name ?? name,
    mediaType: it.mime_type ?? mediaType,
    bytes: it.file_size,
  });
  if (voice) return [{ ...file(voice, "voice.ogg", "audio/ogg"), voice: {} }];
  // One photo in several sizes, the largest last.
  if (photo?.length) return [file(photo.at(-1)!, "photo.jpg", "image/jpeg")];
  const other = document ?? audio ?? video;
  return other ? [file(other, "file", "application/octet-stream")] : [];
}

/** In a group, a command is for this bot unless it names another. */
function address(message: Message, text: string, botName: string) {
  const mention = new RegExp(`(?<=^/\\w+|^|\\W)@${botName}\\b`, "gi");
  const rest = text.replace(mention, "").trim();
  const repliesToBot =
    message.reply_to_message?.from?.username === botName && !message.reply_to_message.forum_topic_created;
  return { text: rest, mentioned: mention.test(text) || repliesToBot || /^\/\w+(\s|$)/.test(text) };
}

/** `bot` keeps apart the updates of two bots that a channel has had. Only a group's message needs `botName`. */
export async function readUpdate(raw: unknown, bot: string, botName: () => Promise<string>): Promise<ChannelEvent[]> {
  const update = anyUpdate.safeParse(raw).data;
  if (!update) return [];
  const id = `${bot}/${update.update_id}`;
  const { message, callback_query: press } = update;
  if (press) {
    const place = placeOf(press.message);
    return [{ type: "press", id, place, sender: senderOf(press.from), data: press.data, pressRef: press.id }];
  }
  if (!message) return [];
  const [text, files, place] = [message.text ?? message.caption ?? "", filesOf(message), placeOf(message)];
  if (!text && files.length === 0) return [];
  const original = message.reply_to_message;
  const quoted = message.quote?.text ?? original?.text ?? original?.caption;
  return [
    {
      type: "message",
      id,
      place,
      sender: senderOf(message.from),
      ...(place.isGroup ? address(message, text, await botName()) : { text, mentioned: true }),
      files,
      ...(quoted && { quote: { text: quoted, author: original?.from && nameOf(original.from) } }),
    },
  ];
}
