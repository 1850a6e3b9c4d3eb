import { z } from "zod";
import { parseObject } from "../../providers/errors/evidence.ts";
import type { Content, IncomingFile, Place } from "../adapter.ts";
import { mediaTypeByName } from "../media-type.ts";

const words = z.string().optional().catch(undefined);
const node = z.object({
  tag: words,
  text: words,
  title: words,
  href: words,
  user_id: words,
  image_key: words,
  file_key: words,
  file_name: words,
});
const cardElement = z.object({ content: words, text: z.object({ content: words }).optional().catch(undefined) });

/** Each type of message has a shape of its own, so a field of another shape counts as missing. */
const content = node
  .extend({
    content: z.array(z.array(node)).optional().catch(undefined),
    body: z
      .object({ elements: z.array(cardElement) })
      .optional()
      .catch(undefined),
  })
  .catch({});

const textOf = ({ tag, text = "", href, user_id = "" }: z.infer<typeof node>) =>
  tag === "at" ? user_id : href ? `${text} (${href})` : text;

/** Reads the JSON of a message of any type. Mentions stay as their keys, such as `@_user_1`. */
export function readContent(messageId: string, type: string, json: string): { text: string; files: IncomingFile[] } {
  const body = content.parse(parseObject(json));
  const rows = type === "post" ? (body.content ?? []) : [[body]];
  const inCard = body.body?.elements.map((element) => element.content ?? element.text?.content) ?? [];
  const lines = [body.title, ...rows.map((row) => row.map(textOf).join("")), ...inCard];
  const files = rows.flat().flatMap(({ file_key, image_key, file_name = "file" }): IncomingFile[] => {
    const path = `${messageId}/resources/${file_key ?? image_key}`;
    if (type === "audio") return [{ ref: `${path}?type=file`, name: "voice.ogg", mediaType: "audio/ogg", voice: {} }];
    if (file_key) return [{ ref: `${path}?type=file`, name: file_name, mediaType: mediaTypeByName(file_name) }];
    return image_key ? [{ ref: `${path}?type=image`, name: "photo.jpg", mediaType: "image/jpeg" }] : [];
  });
  return { text: lines.filter(Boolean).join("\n"), files };
}

/** Plain text is a card too, as an edit cannot change a message's type. A press does not say what kind of chat it is in. */
export function cardOf({ text, form, buttons = [] }: Content, { isGroup, topicId }: Place): string {
  const words =
    form === "formatted"
      ? { tag: "markdown", content: text }
      : { tag: "div", text: { tag: "plain_text", content: text } };
  const actions = buttons.map(({ label, data }) => ({
    tag: "button",
    text: { tag: "plain_text", content: label },
    behaviors: [{ type: "callback", value: { data, isGroup, topicId } }],
  }));
  return JSON.stringify({ schema: "2.0", config: { update_multi: true }, body: { elements: [words, ...actions] } });
}
