import { once } from "node:events";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

const timeoutMs = 20_000;

/** Reads in a thread, since a PDF can take any time and memory. One that cannot be read has no text. */
export async function pdfText(pdf: Uint8Array): Promise<string> {
  const resourceLimits = { maxOldGenerationSizeMb: 512 };
  await using thread = new Worker(new URL(import.meta.url), { workerData: { pdf }, resourceLimits });
  const [text] = await once(thread, "message", { signal: AbortSignal.timeout(timeoutMs) }).catch(() => [""]);
  return text as string;
}

if (!isMainThread && workerData?.pdf) {
  const { extractText, getDocumentProxy } = await import("unpdf");
  const { text } = await extractText(await getDocumentProxy(workerData.pdf, { verbosity: 0 }));
  parentPort!.postMessage(text.join("\n\n"));
}
