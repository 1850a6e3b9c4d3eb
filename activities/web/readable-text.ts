import { askThread, parserLimits } from "../../infra/ask-thread.ts";
import { ownFile } from "../../infra/own-file.ts";
import type { Document } from "./convert-thread.ts";

const byteOrderMarks = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };

function decode(bytes: Buffer, contentType: string): string {
  const marked = Object.entries(byteOrderMarks).find(([mark]) => bytes.toString("hex", 0, 3).startsWith(mark))?.[1];
  const declared =
    /charset=["']?([\w-]+)/i.exec(contentType) ??
    /<meta[^>]+charset=["']?([\w-]+)/i.exec(bytes.toString("latin1", 0, 1024));
  try {
    return new TextDecoder(marked ?? declared?.[1]).decode(bytes);
  } catch {
    // The label names no encoding.
    return bytes.toString();
  }
}

function convert(document: Document, signal: AbortSignal): Promise<string> {
  const options = { workerData: document, resourceLimits: parserLimits };
  return askThread(ownFile("./convert-thread.ts", import.meta.url), options, signal);
}

/** What a person would read in a response's body. Throws if it is not text, HTML or PDF. */
export async function readableText(bytes: Buffer, contentType: string, url: string, signal: AbortSignal) {
  if (bytes.toString("latin1", 0, 5) === "%PDF-") return convert({ pdf: bytes }, signal);
  const text = decode(bytes, contentType).replaceAll("\r\n", "\n");
  if (/^(image\/(?!svg)|audio\/|video\/|font\/)/i.test(contentType) || text.slice(0, 8000).includes("\0")) {
    throw new Error(`It is a binary file (${contentType || "of no stated type"}), which cannot be shown as text.`);
  }
  const isHtml = contentType ? /html/i.test(contentType) : /^\s*<(!doctype html|html)/i.test(text);
  return isHtml ? convert({ html: text, url }, signal) : text;
}
