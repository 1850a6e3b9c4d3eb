import { randomUUID } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { type FileHandle, lstat, mkdir, open, readdir, rename, rm, unlink } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { getSystemErrorMessage } from "node:util";
import { Refusal } from "../../schema/refusal.ts";
import type { FileEntry } from "../../schema/workspace.ts";
import { resolvePath } from "./resolve-path.ts";
import type { Workspace } from "./workspace.ts";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;

/** Words a system error without the server's own paths. */
const explain = (path: string) => (error: NodeJS.ErrnoException) => {
  if (error.code === "ENOENT") throw new Refusal(404, "not_found", `path: ${path} does not exist.`);
  if (error.code === "ENOSPC") throw new Refusal(503, "unavailable", "The server's disk is full.");
  if (error.errno) throw new Refusal(400, "invalid_path", `path: ${path}: ${getSystemErrorMessage(error.errno)}.`);
  throw error;
};

/**
 * Opens each folder on the way to a real path without following links, and works in the last. On Linux `work` gets
 * a name for the open folder itself, so a command that swaps a folder for a link meanwhile cannot redirect it.
 */
async function inFolder<T>(real: string, work: (folder: string) => Promise<T>, makeBelow?: string): Promise<T> {
  await using held = new AsyncDisposableStack();
  let at: string = sep;
  let named = at;
  for (const name of real.split(sep).filter(Boolean)) {
    const next = join(at, name);
    named = join(named, name);
    if (makeBelow && named.length > makeBelow.length) await mkdir(next).catch(unless("EEXIST"));
    at = process.platform === "linux" ? `/proc/self/fd/${held.use(await open(next, folderOnly)).fd}` : next;
  }
  return await work(at);
}

/** With O_PATH, which Node does not name, a folder need not be readable to be passed through. */
const folderOnly = 0o10_000_000 | O_DIRECTORY | O_NOFOLLOW;

const unless = (code: string) => (error: NodeJS.ErrnoException) => {
  if (error.code !== code) throw error;
  return undefined;
};

const notAFile = (path: string, stats: Stats) =>
  stats.isDirectory()
    ? new Refusal(400, "is_a_folder", `path: ${path} is a folder.`)
    : new Refusal(400, "not_a_file", `path: ${path} is not a regular file.`);

/** Opens a regular file for reading. The caller closes it. */
export async function openFile(workspace: Workspace, path: string): Promise<FileHandle & { size: number }> {
  const real = resolvePath(workspace, path);
  const file = await inFolder(dirname(real), (folder) =>
    open(join(folder, basename(real)), O_RDONLY | O_NOFOLLOW | O_NONBLOCK),
  ).catch(explain(path));
  const stats = await file.stat();
  if (stats.isFile()) return Object.assign(file, { size: stats.size });
  await file.close();
  throw notAFile(path, stats);
}

/** Replaces a file in one step, so that a crash leaves the old or the new one. Says whether it is new. */
export async function saveFile(workspace: Workspace, path: string, data: string | Buffer): Promise<boolean> {
  const real = resolvePath(workspace, path, "write");
  async function save(folder: string) {
    const [target, draft] = [join(folder, basename(real)), join(folder, `.perdure-${randomUUID()}`)];
    const old = await lstat(target).catch(unless("ENOENT"));
    if (old && !old.isFile()) throw notAFile(path, old);
    try {
      await using file = await open(draft, "wx");
      await file.writeFile(data);
      if (old) await file.chown(old.uid, old.gid).catch(unless("EPERM"));
      if (old) await file.chmod(old.mode & 0o777);
      await file.sync();
      await rename(draft, target);
    } finally {
      await rm(draft, { force: true });
    }
    return !old;
  }
  return inFolder(dirname(real), save, workspace.root).catch(explain(path));
}

/** Removes a file, or a link and not its target. */
export async function removeFile(workspace: Workspace, path: string): Promise<void> {
  resolvePath(workspace, path, "write");
  const real = resolvePath(workspace, dirname(path), "write");
  await inFolder(real, (folder) => unlink(join(folder, basename(path)))).catch(explain(path));
}

const typeOf = (stats: Stats) =>
  stats.isFile() ? "file" : stats.isDirectory() ? "folder" : stats.isSymbolicLink() ? "link" : "other";

/** Some of a folder's entries in the order of their names, and how many it has. */
export function listFolder(workspace: Workspace, path: string, offset: number, limit: number) {
  const real = resolvePath(workspace, path);
  return inFolder(real, async (folder) => {
    const names = (await readdir(folder)).filter((name) => !workspace.hidden.includes(join(real, name))).toSorted();
    const entries: FileEntry[] = [];
    for (const name of names.slice(offset, offset + limit)) {
      const stats = await lstat(join(folder, name)).catch(unless("ENOENT"));
      const shown = relative(workspace.root, join(real, name));
      if (stats) entries.push({ path: shown, type: typeOf(stats), size: stats.size, modifiedAt: stats.mtime });
    }
    return { entries, total: names.length };
  }).catch(explain(path));
}
