import { parentPort, workerData } from "node:worker_threads";
import { getDocumentProxy } from "unpdf";
import type { Range } from "./read-lines.ts";

async function readPages({ data, range }: { data: Uint8Array; range: Range }): Promise<string> {
  const { offset, limit, maxChars } = range;
  const pdf = await getDocumentProxy(data, { verbosity: 0 });
  if (offset > pdf.numPages) throw new Error(`It has only ${pdf.numPages} pages.`);
  let shown = "";
  for (let number = offset; number <= pdf.numPages; number++) {
    const { items } = await (await pdf.getPage(number)).getTextContent();
    const text = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
    const page = `[Page ${number} of ${pdf.numPages}]\n${text.trim() || "[No text. It may be a scan.]"}\n`;
    if (shown && (number >= offset + limit || shown.length + page.length > maxChars)) {
      return `${shown}[The file goes on. Read on with offset ${number}.]`;
    }
    shown += page;
  }
  return shown;
}

// The library's own errors lose their words on the way out of a thread.
const text = await readPages(workerData as Parameters<typeof readPages>[0]).catch((error: Error) => {
  throw new Error(error.message);
});
parentPort!.postMessage(text);
