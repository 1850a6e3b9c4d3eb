import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { ownFile } from "../../../infra/own-file.ts";
import type { Range } from "./read-lines.ts";

/** The text of a range of pages. A PDF can be made to take any time or memory, so a thread parses it. */
export async function readPdf(data: Buffer, range: Range, signal: AbortSignal): Promise<string> {
  await using thread = new Worker(ownFile("./pdf-thread.ts", import.meta.url), {
    workerData: { data, range },
    resourceLimits: { maxOldGenerationSizeMb: 512 },
  });
  const [text] = await once(thread, "message", { signal }).catch((error: Error) => {
    throw new Error(`The PDF cannot be read: ${error.message}`);
  });
  return text as string;
}
