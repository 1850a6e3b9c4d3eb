import { isUtf8 } from "node:buffer";
import { type FileUpload, isMedia, isText, trueMediaType } from "../../schema/file.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { ChannelEvent, IncomingFile } from "./adapter.ts";
import type { Chat } from "./threads.ts";

export interface MessageContent {
  text: string;
  files: FileUpload[];
}

const maxFiles = 10;

async function download({ channel: { adapter, settings } }: Chat, file: IncomingFile): Promise<Buffer<ArrayBuffer>> {
  const { maxFileBytes } = settings;
  const data = (file.bytes ?? 0) > maxFileBytes ? undefined : await adapter.download(file, maxFileBytes);
  if (data) return data as Buffer<ArrayBuffer>;
  const limit = maxFileBytes < 1e6 ? `${maxFileBytes / 1e3} KB` : `${maxFileBytes / 1e6} MB`;
  throw new Refusal(413, "too_large", `Sorry, that file is too large for me. Please send one of up to ${limit}.`);
}

/** Platforms give source code and the like all sorts of types. */
function typeOf(mediaType: string, data: Buffer): string {
  const found = trueMediaType({ mediaType, data });
  return isMedia(found) || isText(found) || !isUtf8(data) || data.includes(0) ? found : "text/plain";
}

async function hear(chat: Chat, file: IncomingFile, userId: string): Promise<string> {
  if (file.voice?.transcript) return file.voice.transcript;
  const model = chat.channel.settings.transcriptionModel;
  if (!model) throw new Refusal(400, "no_transcription", "Sorry, I cannot listen to voice notes here. Please type it.");
  const { transcribe } = await import("./transcribe.ts");
  return transcribe(chat, { userId, model, ...file, data: await download(chat, file) });
}

/** Fetches what a message refers to. A quote becomes a file, so that it does not pass for the sender's own words. */
export async function readContent(chat: Chat, event: ChannelEvent, userId: string): Promise<MessageContent> {
  if (event.type === "press") return { text: "", files: [] };
  if (event.files.length > maxFiles) {
    throw new Refusal(413, "too_large", `Sorry, I can take up to ${maxFiles} files at a time.`);
  }
  const texts = [event.text];
  const files: FileUpload[] = [];
  if (event.quote?.text) {
    const name = `The message${event.quote.author ? ` by ${event.quote.author}` : ""} that this replies to`;
    files.push({ type: "file", mediaType: "text/plain", name, data: Buffer.from(event.quote.text) });
  }
  for (const file of event.files) {
    if (file.voice) texts.push(await hear(chat, file, userId));
    else {
      const data = await download(chat, file);
      files.push({ type: "file", mediaType: typeOf(file.mediaType, data), name: file.name.slice(0, 255), data });
    }
  }
  return { text: texts.join("\n").trim(), files };
}
