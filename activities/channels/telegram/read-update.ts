import type { Message, Update, User } from "grammy/types";
import type { ChannelEvent, IncomingFile, Place } from "../adapter.ts";

const nameOf = ({ first_name, last_name, username, id }: User) =>
  [first_name, last_name].filter(Boolean).join(" ") || username || String(id);

const senderOf = (user: User) => ({ id: String(user.id), name: nameOf(user), isBot: user.is_bot });

/** Outside a forum, `message_thread_id` is just the message that was replied to. */
const placeOf = ({ chat, is_topic_message, message_thread_id }: Message): Place => ({
  chatId: String(chat.id),
  isGroup: ["group", "supergroup", "channel"].includes(chat.type),
  ...(is_topic_message && { topicId: String(message_thread_id) }),
});

function filesOf({ photo, voice, document, audio, video }: Message): IncomingFile[] {
  type Described = { file_id: string; file_size?: number; file_name?: string; mime_type?: string };
  const file = (it: Described, name: string, mediaType: string): IncomingFile => ({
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
export async function readUpdate(update: Update, bot: string, botName: () => Promise<string>): Promise<ChannelEvent[]> {
  if (!Number.isInteger(update?.update_id)) return [];
  const id = `${bot}/${update.update_id}`;
  const { message, callback_query: press } = update;
  if (press?.message?.chat && press.from && typeof press.data === "string") {
    const place = placeOf(press.message as Message);
    return [{ type: "press", id, place, sender: senderOf(press.from), data: press.data, pressRef: press.id }];
  }
  if (!message?.from || !message.chat) return [];
  const [text, files, place] = [String(message.text ?? message.caption ?? ""), filesOf(message), placeOf(message)];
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
