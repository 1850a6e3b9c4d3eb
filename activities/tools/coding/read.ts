import { z } from "zod";
import { Refusal } from "../../../schema/refusal.ts";
import { workspacePath } from "../../../schema/workspace.ts";
import { listFolder, openFile } from "../../workspace/files.ts";
import { type Workspace, workspaceOf } from "../../workspace/workspace.ts";
import { defineBuiltIn, WholeResult } from "../built-in/define.ts";
import { type Range, readLines } from "./read-lines.ts";
import { readPdf } from "./read-pdf.ts";

/** As base64 this is 5 MiB, the least that a provider takes. */
const maxImageBytes = 3.75 * 1024 * 1024;
const maxPdfBytes = 32 * 1024 * 1024;

const signatures = Object.entries({
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^474946383[79]61/,
  "image/webp": /^52494646.{8}57454250/,
  "application/pdf": /^255044462d/,
  "utf-16le": /^fffe/,
  "utf-16be": /^feff/,
});

/** A provider would refuse a damaged image, in this request and in every later one. */
async function checkImage(path: string, data: Buffer): Promise<void> {
  const { imageSize } = await import("image-size");
  try {
    const { width, height } = imageSize(data);
    if (width > 0 && height > 0) return;
  } catch {
    // Its header cannot be read.
  }
  throw new Error(`${path} is a damaged image, so it cannot be shown.`);
}

async function readFile(workspace: Workspace, path: string, range: Range, signal: AbortSignal) {
  await using file = await openFile(workspace, path);
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(8192), position: 0 });
  const kind = signatures.find(([, start]) => start.test(buffer.toString("hex", 0, 12)))?.[0];
  function whole(maxBytes: number) {
    if (file.size <= maxBytes) return file.readFile();
    throw new Error(`${path} has ${file.size} bytes, and the limit for ${kind} is ${maxBytes}.`);
  }
  if (kind === "application/pdf") return await readPdf(await whole(maxPdfBytes), range, signal);
  if (kind?.startsWith("image/")) {
    const data = await whole(maxImageBytes);
    await checkImage(path, data);
    const files = [{ mediaType: kind, data }];
    return new WholeResult({ status: "ok", output: `${path} (${kind}, ${file.size} bytes)`, files });
  }
  if (!kind && buffer.subarray(0, bytesRead).includes(0)) {
    throw new Error(`${path} is a binary file of ${file.size} bytes. Only text, images and PDFs can be read.`);
  }
  return await readLines(file, kind ?? "utf-8", range, signal);
}

async function readFolder(workspace: Workspace, path: string, { offset, limit }: Range): Promise<string> {
  const { entries, total } = await listFolder(workspace, path, offset - 1, Math.min(limit, 500));
  const rows = entries.map((entry) => entry.path + (entry.type === "folder" ? "/" : ""));
  const next = offset + rows.length;
  if (next <= total) rows.push(`[The folder has ${total} entries. Read on with offset ${next}.]`);
  return rows.join("\n") || `[The folder has ${total} entries.]`;
}

export const read = defineBuiltIn({
  name: "read",
  description:
    "Reads a text file as numbered lines, an image, a PDF's text, or a folder. Paths are from the workspace's root.",
  input: z.object({
    path: workspacePath,
    offset: z.int().min(0).max(1e9).optional().describe("The first line or page, from 1"),
    limit: z.int().min(1).max(1e9).optional(),
  }),
  risk: "read",
  subjects: ({ path }) => ({ path }),
  async execute({ path, offset, limit = 2000 }, { sessionId, signal }, backend) {
    const workspace = await workspaceOf(backend, sessionId);
    const range = { offset: offset || 1, limit, maxChars: backend.config.current.limits.maxToolOutputChars - 100 };
    return readFile(workspace, path, range, signal).catch((error: unknown) => {
      if (error instanceof Refusal && error.code === "is_a_folder") return readFolder(workspace, path, range);
      throw error;
    });
  },
});
