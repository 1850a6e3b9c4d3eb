import { lstatSync, readdirSync, type Stats } from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import ignore from "ignore";
import { pathText } from "../../schema/checkpoint.ts";
import type { CheckpointConfig } from "../../schema/config/checkpoints.ts";
import { Folder, outOfReach, stampOf, versionOf } from "./folder.ts";
import { type Bounds, guardOf } from "./guard.ts";
import { type Entry, type Store, type Tree, unless } from "./store.ts";

const maxDepth = 100;
/** A file this new could change again within one tick of the file system's clock, so its stamp proves nothing. */
const settlesInMs = 2000;
/** Synchronous calls are several times faster, so the scan makes them in slices of this length. */
const sliceMs = 8;
const unseen: Entry = { version: "unseen", detail: "" };

/** A bare repository, or a `.git` under another name. */
const isGitFolder = (names: string[]) => ["HEAD", "objects", "refs"].every((name) => names.includes(name));

export interface Scan {
  workspace: Bounds;
  store: Store;
  config: CheckpointConfig;
  /** The names on the way to the one path to look at. Without them, the scan takes in the whole workspace. */
  only?: string[];
}

/** Saves the workspace as it is now, and gives the hash of its tree. What `earlier` shows to be unchanged is not read. */
export async function scan({ workspace, store, config, only }: Scan, earlier?: string): Promise<string> {
  const excluded = ignore({ allowRelativePaths: true }).add(only ? [] : config.excludeFolders);
  const isGuarded = guardOf(workspace);
  const left = { files: config.maxFiles, bytes: config.maxBytes };
  let sliceEnd = performance.now() + sliceMs;

  function fileEntry(path: Buffer, stats: Stats, old: Entry | undefined): Entry {
    const fits = stats.size <= Math.min(config.maxFileBytes, left.bytes);
    if (fits) left.bytes -= stats.size;
    const stamp = stampOf(stats);
    if (old?.detail === stamp && !(fits && old.version.startsWith("unkept"))) return old;
    const settled = stats.ctimeMs < Date.now() - settlesInMs;
    return {
      version: versionOf(path, stats, fits ? (data) => store.put(data) : undefined),
      detail: settled ? stamp : "",
    };
  }

  async function folderEntry(parent: Folder, names: string[], stats: Stats, old: Entry | undefined): Promise<Entry> {
    if (names.length > maxDepth || excluded.ignores(`${pathText(names.join("/"))}/`)) return unseen;
    using folder = unless(outOfReach, () => parent.enter(names.slice(-1)));
    const detail = folder && (await walk(folder, names, old?.version.startsWith("folder") ? old.detail : undefined));
    return detail ? { version: versionOf(folder.at("."), stats, undefined), detail } : unseen;
  }

  async function walk(folder: Folder, names: string[], oldId: string | undefined): Promise<string | undefined> {
    const listed =
      only?.slice(names.length, names.length + 1) ?? unless(outOfReach, () => readdirSync(folder.at("."), "latin1"));
    if (!listed || (names.length > 0 && isGitFolder(listed))) return undefined;
    if ((left.files -= listed.length) < 0) throw new Error("The workspace has more files than checkpoints.maxFiles.");
    const old = oldId ? store.getTree(oldId) : undefined;
    const prefix = names.map((name) => `${name}/`).join("");
    const tree = new Map<string, Entry>();
    for (const name of listed) {
      if (performance.now() > sliceEnd) {
        await breathe();
        sliceEnd = performance.now() + sliceMs;
      }
      if (name.toLowerCase() === ".git" || isGuarded(prefix + name)) continue;
      const path = folder.at(name);
      const stats = unless(outOfReach, () => lstatSync(path, { throwIfNoEntry: false }) ?? null);
      if (stats === null) continue;
      const known = old?.get(name);
      if (!stats) tree.set(name, unseen);
      else if (stats.isDirectory()) tree.set(name, await folderEntry(folder, [...names, name], stats, known));
      else tree.set(name, fileEntry(path, stats, known));
    }
    return old && isSame(old, tree) ? oldId : store.putTree(tree);
  }

  using root = Folder.open(workspace.root);
  const id = await walk(root, [], earlier);
  if (!id) throw new Error("The workspace's folder cannot be listed.");
  return id;
}

const isSame = (a: Tree, b: Tree) =>
  a.size === b.size &&
  b.entries().every(([name, entry]) => {
    const other = a.get(name);
    return other?.version === entry.version && other.detail === entry.detail;
  });
