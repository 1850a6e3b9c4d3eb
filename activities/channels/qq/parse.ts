import { z } from "zod";
import type { ChannelEvent, IncomingFile } from "../adapter.ts";
import { mediaTypeByName } from "../media-type.ts";

const attachment = z.object({
  url: z.string(),
  filename: z.string().default("file"),
  content_type: z.string().default("file"),
  size: z.number().optional(),
  voice_wav_url: z.string().optional(),
  asr_refer_text: z.string().optional(),
});

const dispatch = z.object({
  // A group that lets the bot read everything sends GROUP_MESSAGE_CREATE, for a mention too.
  t: z.enum(["C2C_MESSAGE_CREATE", "GROUP_AT_MESSAGE_CREATE", "GROUP_MESSAGE_CREATE"]),
  d: z.object({
    id: z.string(),
    content: z.string().default(""),
    group_openid: z.string().optional(),
    author: z.object({
      user_openid: z.string().optional(),
      member_openid: z.string().optional(),
      username: z.string().optional(),
      bot: z.boolean().optional(),
    }),
    mentions: z
      .array(z.object({ id: z.string().optional(), is_you: z.boolean().optional(), scope: z.string().optional() }))
      .default([]),
    attachments: z.array(attachment).default([]),
    message_type: z.number().optional(),
    msg_elements: z.array(z.object({ content: z.string().optional() })).default([]),
  }),
});
const quoting = 103;

// Some addresses come without a scheme.
const absolute = (url: string) => (/^https?:/.test(url) ? url : `https://${url.replace(/^\/\//, "")}`);

function fileOf({
  url,
  filename: name,
  content_type: type,
  size: bytes,
  voice_wav_url: wav,
  asr_refer_text,
}: z.infer<typeof attachment>): IncomingFile {
  if (type !== "voice")
    return { ref: absolute(url), name, bytes, mediaType: type.includes("/") ? type : mediaTypeByName(name) };
  const voice = { transcript: asr_refer_text || undefined };
  return wav
    ? { ref: absolute(wav), name: "voice.wav", mediaType: "audio/wav", voice }
    : { ref: absolute(url), name, mediaType: "audio/silk", voice };
}

export function parseDispatch(payload: unknown): ChannelEvent[] {
  const { t: type, d: said } = dispatch.safeParse(payload).data ?? {};
  const id = said?.author.member_openid || said?.author.user_openid;
  if (!said || !id) return [];
  const bot = said.mentions.find(({ is_you, scope }) => is_you && scope !== "all");
  const quoted = said.message_type === quoting ? said.msg_elements[0]?.content : undefined;
  return [
    {
      type: "message",
      id: said.id,
      place: { chatId: said.group_openid ?? id, isGroup: said.group_openid !== undefined },
      sender: { id, name: said.author.username || id, isBot: said.author.bot },
      text: said.content.replace(/<@!?(\w+)>/g, (tag, who) => (who === bot?.id ? "" : tag)).trim(),
      mentioned: type !== "GROUP_MESSAGE_CREATE" || bot !== undefined,
      files: said.attachments.map(fileOf),
      quote: quoted ? { text: quoted } : undefined,
      replyRef: said.id,
    },
  ];
}
