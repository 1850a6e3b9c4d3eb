import { openFile } from "../workspace/files.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { cleanText } from "../../schema/clean.ts";
import { Refusal } from "../../schema/refusal.ts";

/** Without a byte order mark, and with plain line ends. */
export const cleanMarkdown = (text: string): string =>
  cleanText(text)
    .replace(/^\uFEFF/, "")
    .replaceAll(/\r\n?/g, "\n");

/** The start of a file, or nothing if it is not a regular file that the workspace's tools could read. */
export async function readMarkdown(workspace: Workspace, path: string, maxBytes: number): Promise<string> {
  try {
    await using file = await openFile(workspace, path);
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(Math.min(file.size, maxBytes)) });
    const encoding = { fffe: "utf-16le", feff: "utf-16be" }[buffer.toString("hex", 0, 2)];
    // As a stream, so that half a character at the cut is left out.
    return cleanMarkdown(new TextDecoder(encoding).decode(buffer.subarray(0, bytesRead), { stream: true }));
  } catch (error) {
    if (error instanceof Refusal) return "";
    throw error;
  }
}
