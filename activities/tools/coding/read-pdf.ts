import { askThread, parserLimits } from "../../../infra/ask-thread.ts";
import { ownFile } from "../../../infra/own-file.ts";
import type { Range } from "./read-lines.ts";

/** The text of a range of pages. A PDF can be made to take any time or memory, so a thread parses it. */
export async function readPdf(data: Buffer, range: Range, signal: AbortSignal): Promise<string> {
  const options = { workerData: { data, range }, resourceLimits: parserLimits };
  return askThread<string>(ownFile("./pdf-thread.ts", import.meta.url), options, signal).catch((error: Error) => {
    throw new Error(`The PDF cannot be read: ${error.message}`);
  });
}
