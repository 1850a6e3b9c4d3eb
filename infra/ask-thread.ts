import { once } from "node:events";
import { Worker, type WorkerOptions } from "node:worker_threads";

/** For a thread that parses a document, which can be made to take any amount of memory. */
export const parserLimits = { maxOldGenerationSizeMb: 512 };

/** Runs a file in a thread of its own until it posts a message, throws, or the signal aborts. */
export async function askThread<Answer>(file: URL, options: WorkerOptions, signal: AbortSignal): Promise<Answer> {
  const thread = new Worker(file, options);
  try {
    return (await once(thread, "message", { signal }))[0] as Answer;
  } finally {
    void thread.terminate();
  }
}
