import { basename, join } from "node:path";
import { Refusal } from "../../schema/refusal.ts";
import { listFolder, openFile, saveFile } from "../workspace/files.ts";
import { resolvePath } from "../workspace/resolve-path.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { FoundSkill } from "./read-skill.ts";

const maxEntries = 1000;
const maxBytes = 20 * 1024 * 1024;

/** The bounds of the files that come with a skill. */
export function bundleOf({ name, bounds, folder }: FoundSkill): Workspace {
  if (folder === undefined) throw new Error(`"${name}" is a command, so no files come with it.`);
  return { ...bounds, root: resolvePath(bounds, folder) };
}

/** The regular files, shallow ones first. `whole` is false if there are too many to go through. */
export async function listBundle(bundle: Workspace): Promise<{ paths: string[]; bytes: number; whole: boolean }> {
  const [folders, paths] = [["."], [] as string[]];
  let [bytes, left] = [0, maxEntries];
  for (const folder of folders) {
    const { entries, total } = await listFolder(bundle, folder, 0, left);
    for (const { path, type, size } of entries) {
      if (type === "folder" && basename(path) !== ".git") folders.push(path);
      if (type !== "file") continue;
      paths.push(path);
      bytes += size;
    }
    if ((left -= total) < 0) break;
  }
  return { paths, bytes, whole: left >= 0 };
}

/** Links are left out. */
export async function copyBundle(skill: FoundSkill, target: Workspace, folder: string): Promise<void> {
  const bundle = bundleOf(skill);
  const { paths, bytes, whole } = await listBundle(bundle);
  if (!whole || bytes > maxBytes) {
    const limits = `${maxEntries} files and folders, and ${maxBytes / 1024 / 1024} MB`;
    throw new Refusal(413, "too_large", `The skill "${skill.name}" is too large. The limits are ${limits}.`);
  }
  for (const path of paths) {
    const to = join(folder, path);
    await using source = await openFile(bundle, path);
    await saveFile(target, to, await source.readFile());
    if ((await source.stat()).mode & 0o100) {
      await using copy = await openFile(target, to);
      await copy.chmod(0o755);
    }
  }
}
