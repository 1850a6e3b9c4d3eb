import { z } from "zod";
import type { ChannelEvent } from "../adapter.ts";

const user = z.object({
  id: z.string(),
  username: z.string(),
  global_name: z.string().nullish(),
  bot: z.boolean().optional(),
});
const where = { id: z.string(), channel_id: z.string(), guild_id: z.string().optional() };

const message = z.object({
  ...where,
  // An ordinary message and a reply. The other types are notices, such as a pin.
  type: z.literal([0, 19]),
  author: user,
  content: z.string(),
  mentions: z.array(z.object({ id: z.string() })),
  attachments: z.array(
    z.object({
      url: z.string(),
      filename: z.string(),
      size: z.number(),
      content_type: z.string().default("application/octet-stream"),
      waveform: z.string().optional(),
    }),
  ),
  referenced_message: z.object({ author: user, content: z.string() }).nullish(),
});

const press = z.object({
  ...where,
  type: z.literal(3),
  token: z.string(),
  data: z.object({ custom_id: z.string() }),
  user: user.optional(),
  member: z.object({ user }).optional(),
});

const senderOf = (from: z.infer<typeof user>) => ({
  id: from.id,
  name: from.global_name ?? from.username,
  isBot: from.bot,
});

// A thread is a channel with an id of its own.
const placeOf = (event: { channel_id: string; guild_id?: string }) => ({
  chatId: event.channel_id,
  isGroup: event.guild_id !== undefined,
});

export function parseDispatch({ t, d }: { t: string; d: unknown }, botId: string): ChannelEvent[] {
  const pressed = t === "INTERACTION_CREATE" ? press.safeParse(d).data : undefined;
  const presser = pressed?.member?.user ?? pressed?.user;
  if (pressed && presser) {
    const { id, token, data } = pressed;
    return [
      { type: "press", id, place: placeOf(pressed), sender: senderOf(presser), data: data.custom_id, pressRef: token },
    ];
  }
  const said = t === "MESSAGE_CREATE" ? message.safeParse(d).data : undefined;
  if (!said || said.author.id === botId) return [];
  const quoted = said.referenced_message;
  return [
    {
      type: "message",
      id: said.id,
      place: placeOf(said),
      sender: senderOf(said.author),
      text: said.content.replace(new RegExp(`<@!?${botId}>`, "g"), "").trim(),
      mentioned: said.mentions.some(({ id }) => id === botId) || quoted?.author.id === botId,
      files: said.attachments.map((file) => ({
        ref: file.url,
        name: file.filename,
        mediaType: file.content_type.split(";")[0]!,
        bytes: file.size,
        voice: file.waveform === undefined ? undefined : {},
      })),
      quote: quoted ? { text: quoted.content, author: senderOf(quoted.author).name } : undefined,
    },
  ];
}
