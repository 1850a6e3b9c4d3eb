import { lstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import type { WorkspaceRecord } from "../../schema/workspace.ts";
import type { Installation } from "../workspace/guarded-paths.ts";
import { openWorkspace } from "../workspace/workspace.ts";
import { readMarkdown } from "./read-markdown.ts";

export interface PromptFile {
  path: string;
  text: string;
}

export type WorkspaceRef = Pick<WorkspaceRecord, "id" | "folder">;

/** In the workspace's root: how to work, who the agent is, and who the user is. */
export const promptFileNames = ["AGENTS.md", "PERSONA.md", "USER.md"] as const;
const maxChars = 20_000;

const texts = new LRUCache<string, string>({ maxSize: 8_000_000, sizeCalculation: (text) => text.length + 200 });

export const versionOf = ({ ino, size, ctimeMs }: Stats): string => `${ino} ${size} ${ctimeMs}`;

/** What is at a path of a workspace that need not exist yet. It takes a few microseconds. */
export function peek({ home }: Installation, { id, folder }: WorkspaceRef, path: string): Stats | undefined {
  try {
    return lstatSync(join(folder ?? join(home, "workspaces", id, "files"), path), { throwIfNoEntry: false });
  } catch {
    // A bound folder may be unreadable, or no longer a folder.
    return undefined;
  }
}

/** The prompt files that the workspace has, in a fixed order. A file is read again only when it has changed. */
export async function promptFiles(installation: Installation, workspace: WorkspaceRef): Promise<PromptFile[]> {
  const files: PromptFile[] = [];
  for (const path of promptFileNames) {
    const stats = peek(installation, workspace, path);
    if (!stats) continue;
    const key = `${workspace.id} ${path} ${versionOf(stats)}`;
    let text = stats.isFile() ? texts.get(key) : undefined;
    if (text === undefined) {
      text = (await readMarkdown(openWorkspace(installation, workspace), path, maxChars * 4 + 8)).trim();
      if (text.length > maxChars)
        text = `${text.slice(0, maxChars).toWellFormed()}\n[The rest of ${path} is left out.]`;
      texts.set(key, text);
    }
    if (text) files.push({ path, text });
  }
  return files;
}
