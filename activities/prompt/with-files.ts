import { LRUCache } from "lru-cache";
import type { Sql } from "../../infra/postgres/connect.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { broughtRefusal, readBlob } from "../../infra/stores/blobs.ts";
import { cleanText } from "../../schema/clean.ts";
import { type FilePart, isMedia, isText } from "../../schema/file.ts";
import { partsOf } from "../../schema/message.ts";
import { modelFacts } from "../providers/model-facts.ts";
import type { ModelRequest, PromptMessage, PromptPart } from "../providers/provider.ts";
import { readableText } from "../web/readable-text.ts";

type Model = Parameters<typeof modelFacts>[0];

// Within what every vendor takes in one request, once it is base64.
const maxFiles = 20;
const maxBytes = 14_000_000;
const maxImageBytes: Record<string, number> = { anthropic: 3.75 * 2 ** 20, bedrock: 3.75 * 2 ** 20 };
const maxPdfBytes: Record<string, number> = { bedrock: 4_500_000 };
const maxPdfs: Record<string, number> = { bedrock: 5 };
const maxTextChars = 400_000;

/** Blobs never change, so a long tool loop reads each one once. */
const loaded = new LRUCache<string, string>({ maxSize: 64_000_000, sizeCalculation: (text) => text.length + 100 });

const label = ({ name, mediaType }: FilePart) => (name ? `${JSON.stringify(name)} (${mediaType})` : mediaType);
const words = (text: string): PromptPart => ({ type: "text", text });
export const leftOut = (file: FilePart, why: string): PromptPart =>
  words(`[The file ${label(file)} is not shown: ${why}.]`);

/** Not every protocol takes files in a tool's result, and all take them from the user. */
function withResultFiles(message: PromptMessage): PromptMessage[] {
  const parts = partsOf(message.parts, "tool_result").flatMap(({ name, callId, files }) =>
    files ? [words(`[From the ${name} call ${callId}, not from the user:]`), ...files] : [],
  );
  return parts.length > 0 ? [message, { role: "user", parts }] : [message];
}

function formOf({ mediaType, size }: FilePart, model: Model): "bytes" | "text" | { why: string } {
  const { images, pdfs } = modelFacts(model);
  const { protocol } = model.provider;
  if (isText(mediaType)) return "text";
  if (mediaType === "application/pdf") return pdfs && size <= (maxPdfBytes[protocol] ?? maxBytes) ? "bytes" : "text";
  if (!isMedia(mediaType) || !images) return { why: "this model cannot take its type" };
  return size <= (maxImageBytes[protocol] ?? maxBytes) ? "bytes" : { why: "it is too large for this model" };
}

/** One that cannot be read in time has no text. */
const pdfText = (pdf: Buffer) => readableText(pdf, "application/pdf", "", AbortSignal.timeout(20_000)).catch(() => "");

/** Says, for one file after another, whether the request still has room. */
function allowance(pdfs = maxFiles): (file: FilePart) => boolean {
  let [files, bytes] = [maxFiles, maxBytes];
  return ({ mediaType, size }) =>
    --files >= 0 && (bytes -= size) >= 0 && (mediaType !== "application/pdf" || --pdfs >= 0);
}

async function load(sql: Sql, file: FilePart, form: "bytes" | "text"): Promise<PromptPart> {
  const key = `${form} ${file.blobId}`;
  let content = loaded.get(key);
  if (content === undefined) {
    const [blob] = await patiently(() => readBlob(sql, file.blobId));
    if (!blob) return leftOut(file, "it has been deleted");
    if (form === "bytes") content = blob.data.toString("base64");
    else {
      const text = isText(file.mediaType)
        ? new TextDecoder().decode(blob.data).replaceAll("\r\n", "\n")
        : await pdfText(blob.data);
      content =
        cleanText(text.slice(0, maxTextChars)) + (text.length > maxTextChars ? "\n[The rest is left out.]" : "");
    }
    loaded.set(key, content);
  }
  if (form === "bytes") return { ...file, data: content };
  return content.trim() ? words(`[The file ${label(file)}:]\n${content}`) : leftOut(file, "it has no readable text");
}

/** Gives the request its files, each in a form that the model takes. The newest come first when there are too many. */
export async function withFiles(sql: Sql, model: Model, request: ModelRequest): Promise<ModelRequest> {
  const hasFiles = (part: PromptPart) => part.type === "file" || (part.type === "tool_result" && part.files);
  if (!request.messages.some(({ parts }) => parts.some(hasFiles))) return request;

  const messages = request.messages.flatMap(withResultFiles);
  const shown = new Map<PromptPart, PromptPart>();
  const fits = allowance(maxPdfs[model.provider.protocol]);
  for (const [index, { role, parts }] of [...messages.entries()].toReversed()) {
    const unanswered = messages[index + 1]?.role === "user";
    for (const file of partsOf(parts, "file")) {
      const form = role === "user" ? formOf(file, model) : { why: "it was sent to the user" };
      if (typeof form === "object") shown.set(file, leftOut(file, form.why));
      // Or a damaged file would fail every later turn too.
      else if (
        form === "bytes" &&
        unanswered &&
        (await patiently(() => broughtRefusal(sql, file.blobId)))[0]!.refused
      ) {
        shown.set(file, leftOut(file, "a provider refused it"));
      } else if (form === "bytes" && !fits(file)) shown.set(file, leftOut(file, "the conversation has too many files"));
      else shown.set(file, await load(sql, file, form));
    }
  }
  return {
    ...request,
    messages: messages.map((message) => ({ ...message, parts: message.parts.map((part) => shown.get(part) ?? part) })),
  };
}
