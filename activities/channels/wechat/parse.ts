import { z } from "zod";
import type { ChannelEvent, IncomingFile } from "../adapter.ts";
import { mediaTypeByName } from "../media-type.ts";

const media = z.object({ full_url: z.string(), encrypt_query_param: z.string(), aes_key: z.string() }).partial();
export type Media = z.infer<typeof media>;
const attached = z
  .object({ media, aeskey: z.string(), text: z.string(), file_name: z.string(), len: z.coerce.number() })
  .partial();
const words = z.object({ text: z.string().optional() });

const item = z
  .object({
    text_item: words,
    image_item: attached,
    voice_item: attached,
    file_item: attached,
    video_item: attached,
    ref_msg: z.object({ title: z.string(), message_item: z.object({ text_item: words.optional() }) }).partial(),
  })
  .partial();

const message = z.object({
  message_id: z.string(),
  from_user_id: z.string(),
  // 1 is a person, and 2 a bot.
  message_type: z.literal([1, 2]),
  group_id: z.literal("").optional(),
  context_token: z.string().optional(),
  item_list: z.array(item),
});

function filesIn({
  image_item: image,
  voice_item: voice,
  file_item: file,
  video_item: video,
}: z.infer<typeof item>): IncomingFile[] {
  const found = image ?? voice ?? file ?? video;
  if (!found) return [];
  const ref = JSON.stringify({
    ...found.media,
    ...(found.aeskey && { aes_key: Buffer.from(found.aeskey).toString("base64") }),
  });
  if (voice)
    return [{ ref, name: "voice.silk", mediaType: "audio/silk", voice: { transcript: voice.text || undefined } }];
  const name = found.file_name ?? (image ? "photo.jpg" : video ? "video.mp4" : "file");
  return [{ ref, name, mediaType: mediaTypeByName(name), bytes: found.len }];
}

export function parseMessage(raw: unknown): ChannelEvent[] {
  const said = message.safeParse(raw).data;
  if (!said) return [];
  const { from_user_id: id, item_list: items } = said;
  const [text, files] = [
    items
      .flatMap((one) => one.text_item?.text ?? [])
      .join("\n")
      .trim(),
    items.flatMap(filesIn),
  ];
  if (!text && files.length === 0) return [];
  const reference = items.find((one) => one.ref_msg)?.ref_msg;
  const quoted = reference?.message_item?.text_item?.text ?? reference?.title;
  return [
    {
      type: "message",
      id: said.message_id,
      place: { chatId: id, isGroup: false },
      sender: { id, name: id, isBot: said.message_type === 2 },
      text,
      mentioned: false,
      files,
      quote: quoted ? { text: quoted } : undefined,
      replyRef: said.context_token,
    },
  ];
}
