import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { workspacePath } from "../../../schema/workspace.ts";
import { openFile, saveFile } from "../../workspace/files.ts";
import { resolvePath } from "../../workspace/resolve-path.ts";
import { type Workspace, workspaceOf } from "../../workspace/workspace.ts";
import { defineBuiltIn } from "../built-in/define.ts";
import { replaceText } from "./replace-text.ts";

const maxBytes = 8 * 1024 * 1024;

async function readText(workspace: Workspace, path: string): Promise<string> {
  await using file = await openFile(workspace, path);
  if (file.size > maxBytes) throw new Error(`${path} has ${file.size} bytes, and edit takes at most ${maxBytes}.`);
  const bytes = await file.readFile();
  if (bytes.includes(0) || !isUtf8(bytes)) throw new Error(`${path} is not UTF-8 text, so an edit would damage it.`);
  return bytes.toString();
}

const queues = new Map<string, Promise<unknown>>();

/** Sessions share workspaces, and two edits that both read a file before either wrote it would lose one. */
function inTurn<T>(path: string, work: () => Promise<T>): Promise<T> {
  const done = (queues.get(path) ?? Promise.resolve()).then(work, work);
  queues.set(path, done);
  return done.finally(() => queues.get(path) === done && queues.delete(path));
}

export const edit = defineBuiltIn({
  name: "edit",
  description: "Replaces exact text in a file. oldText must occur once, unless replaceAll is set.",
  input: z
    .object({
      path: workspacePath,
      oldText: z.string().min(1),
      newText: z.string(),
      replaceAll: z.boolean().optional(),
    })
    .refine(({ oldText, newText }) => oldText !== newText, "oldText and newText are the same"),
  risk: "write",
  subjects: ({ path }) => ({ path }),
  async execute({ path, oldText, newText, replaceAll = false }, { sessionId }, backend) {
    const workspace = await workspaceOf(backend, sessionId);
    return inTurn(resolvePath(workspace, path, "write"), async () => {
      const { text, lines } = replaceText(await readText(workspace, path), oldText, newText, replaceAll);
      await saveFile(workspace, path, text);
      return `Edited ${path} ${lines.length === 1 ? `at line ${lines[0]}` : `in ${lines.length} places`}.`;
    });
  },
});
