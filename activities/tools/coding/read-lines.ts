import type { FileHandle } from "node:fs/promises";

export interface Range {
  /** From 1. */
  offset: number;
  limit: number;
  maxChars: number;
}

const maxLineChars = 2000;

/** A file's lines without their ends. A long line is cut as it is read, so it takes no memory. */
async function* linesOf(file: FileHandle, encoding: string, signal: AbortSignal): AsyncGenerator<string[]> {
  const decoder = new TextDecoder(encoding);
  let rest = "";
  const buffer = Buffer.alloc(64 * 1024);
  for (let size; (size = (await file.read(buffer)).bytesRead) > 0; signal.throwIfAborted()) {
    const lines = (rest + decoder.decode(buffer.subarray(0, size), { stream: true })).split(/\r?\n/);
    rest = lines.pop()!.slice(0, maxLineChars + 2);
    yield lines;
  }
  if ((rest += decoder.decode())) yield [rest];
}

/** Numbered lines of a text file. It reads no further than it must. */
export async function readLines(file: FileHandle, encoding: string, range: Range, signal: AbortSignal) {
  const { offset, limit, maxChars } = range;
  const lineChars = Math.min(maxLineChars, maxChars - 50);
  let [shown, number] = ["", 0];
  for await (const lines of linesOf(file, encoding, signal)) {
    for (const line of lines) {
      if (++number < offset) continue;
      const row = `${number}\t${line.length > lineChars ? `${line.slice(0, lineChars)}[line cut]` : line}\n`;
      if (number >= offset + limit || shown.length + row.length > maxChars) {
        return `${shown}[The file goes on. Read on with offset ${number}.]`;
      }
      shown += row;
    }
  }
  if (number === 0) return "[The file is empty.]";
  if (number < offset) throw new Error(`offset: The file has only ${number} lines.`);
  return shown;
}
