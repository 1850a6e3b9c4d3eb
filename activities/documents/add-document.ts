import { extname } from "node:path";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { derivedId, type NewItem, putItems, removeThread } from "../../infra/stores/context-items.ts";
import { type CollectionRef, documentColumns, documentId } from "../../infra/stores/documents.ts";
import type { SharedDocument } from "../../schema/document.ts";
import { Refusal } from "../../schema/refusal.ts";
import { passagesOf } from "../memory/passages.ts";
import { cleanMarkdown } from "../memory/read-markdown.ts";
import { readableText } from "../web/readable-text.ts";

export interface Upload {
  name: string;
  data: Buffer;
  contentType: string;
}

const [maxChars, maxPassages, passagesPerQuery, readingMs] = [5_000_000, 20_000, 100, 60_000];
const typesByExtension = new Map([
  [".md", "text/markdown"],
  [".markdown", "text/markdown"],
  [".txt", "text/plain"],
  [".html", "text/html"],
  [".htm", "text/html"],
  [".pdf", "application/pdf"],
]);

async function textOf({ name, data, contentType }: Upload, signal: AbortSignal): Promise<string> {
  const unreadable = (why: string) => new Refusal(400, "unreadable_document", `${name} cannot be read. ${why}`);
  const [stated = "", ...parameters] = contentType.split(";");
  if (stated === "multipart/form-data") throw unreadable("Send the file's bytes as the body, not a form.");
  const type = typesByExtension.get(extname(name).toLowerCase()) ?? stated.trim().toLowerCase();
  if (!/^text\/|^application\/pdf$/.test(type)) {
    const message = `${name} is not Markdown, text, HTML or PDF, going by its name and its Content-Type.`;
    throw new Refusal(400, "unsupported_document", message);
  }
  if (type === "application/pdf" && data.toString("latin1", 0, 5) !== "%PDF-") throw unreadable("It is not a PDF.");
  const limited = AbortSignal.any([signal, AbortSignal.timeout(readingMs)]);
  const read = await readableText(data, [type, ...parameters].join(";"), "about:blank", limited).catch(
    (error: Error) => {
      throw unreadable(limited.aborted ? "Reading it took too long." : error.message);
    },
  );
  const text = cleanMarkdown(read).trim();
  if (!text) throw unreadable("It has no text. A scanned PDF needs OCR first.");
  if (text.length > maxChars) throw unreadable(`It has more than ${maxChars} characters. Split it.`);
  return text;
}

/** Adds a document, or replaces the one of that name. A search sees the old one whole, or the new one. */
export async function addDocument(db: Db, within: CollectionRef, upload: Upload, signal: AbortSignal) {
  const { name, data } = upload;
  const [id, text] = [documentId(within, name), await textOf(upload, signal)];
  const passages = passagesOf(text);
  if (passages.length > maxPassages) {
    throw new Refusal(400, "unreadable_document", `${name} has more than ${maxPassages} sections. Split it.`);
  }
  const items = passages.map(({ headings, text: passage }, index): NewItem => ({
    id: derivedId(id, index, passage),
    source: "document",
    userId: null,
    collectionId: within.id,
    thread: id,
    title: [`${within.name}/${name}`, ...headings].join(" > "),
    text: passage,
    metadata: { collection: within.name, document: name, documentId: id, passage: index + 1 },
  }));
  return transaction(db, async ({ sql }) => {
    const [document] = await sql<SharedDocument[]>`
      insert into documents (id, collection_id, name, size, passages, text)
      values (${id}, ${within.id}, ${name}, ${data.length}, ${items.length}, ${text})
      on conflict (id) do update set size = excluded.size, passages = excluded.passages, text = excluded.text, updated_at = now()
      returning ${documentColumns(sql)}`;
    await removeThread(sql, id);
    for (let at = 0; at < items.length; at += passagesPerQuery)
      await putItems(sql, items.slice(at, at + passagesPerQuery));
    return document!;
  });
}
