import type { ChangeSet } from "../../infra/stores/file-changes.ts";
import type { FileChange, SkipReason, Version } from "../../schema/checkpoint.ts";
import { Folder } from "./folder.ts";
import { guardOf } from "./guard.ts";
import { stepsByPath, walkBack } from "./plan.ts";
import { currentVersion, isFolder, putVersion, remove, writable } from "./put-version.ts";
import type { Scan } from "./scan.ts";
import { contentOf, unless } from "./store.ts";

export interface Restore extends Omit<Scan, "only"> {
  /** The note that holds the plan. With it, a repeat takes over what a crashed restore had already done. */
  note: string;
  /** Awaited between files. */
  pause(this: void): Promise<unknown>;
}

const notAFolder = ["ENOENT", "ENOTDIR", "ELOOP"];
const inTheWay = [...notAFolder, "ENOTEMPTY", "EEXIST", "EISDIR"];

/** Takes the changes back, except where that would cost someone else's. Gives what it changed and what it left. */
export async function restore({ workspace, store, config, note, pause }: Restore, sets: readonly ChangeSet[]) {
  using root = Folder.open(workspace.root);
  const skipped = new Map<string, SkipReason>();
  const at = <T>(path: string, work: (folder: Folder, name: string) => T): T => {
    const names = path.split("/");
    using folder = root.enter(names.slice(0, -1));
    return work(folder, names.at(-1)!);
  };
  const read = (path: string): Version =>
    unless(notAFolder, () => at(path, (folder, name) => currentVersion(folder, name, config.maxFileBytes))) ?? null;
  async function attempt(path: string, work: () => unknown) {
    await pause();
    try {
      work();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (!code) throw error;
      skipped.set(path, inTheWay.includes(code) ? "changed_by_others" : "failed");
    }
  }

  const earlier = new Map(store.getNote<FileChange[]>(note)?.map(([path, from, to]) => [path, { from, to }]));
  const isGuarded = guardOf(workspace);
  const plan: FileChange[] = [];
  const reached = new Map<string, Version>();
  // In this order, a folder comes before what is in it.
  for (const [path, steps] of [...stepsByPath(sets)].toSorted(([a], [b]) => (a < b ? -1 : 1))) {
    await attempt(path, () => {
      if (isGuarded(path)) return void skipped.set(path, "not_kept");
      const now = read(path);
      const done = earlier.get(path);
      const from = done && done.to === now ? done.from : now;
      const { target, stopped } = walkBack(from, steps);
      if (stopped) skipped.set(path, stopped);
      if (target === from && now === from) return;
      plan.push([path, from, target]);
      reached.set(path, now);
    });
  }
  store.setNote(note, plan);

  /** Looks once more just before it acts, since planning can take a while. */
  const change = (path: string, to: Version, content?: Buffer) =>
    attempt(path, () => {
      const now = reached.get(path)!;
      if (now === to) return;
      if (read(path) !== now) return void skipped.set(path, "changed_by_others");
      at(path, (folder, name) => (to === null ? remove(folder, name, now) : putVersion(folder, name, to, content)));
      reached.set(path, to);
    });
  for (const [path, now] of reached) if (isFolder(now)) await change(path, writable(now));
  for (const [path, , to] of plan.toReversed()) {
    if (to === null || isFolder(to) !== isFolder(reached.get(path)!)) await change(path, null);
  }
  for (const [path, , to] of plan) {
    const id = to && contentOf(to);
    const content = id ? store.get(id) : undefined;
    if (id && !content) skipped.set(path, "not_kept");
    else if (to) await change(path, writable(to), content);
  }
  for (const [path, , to] of plan.toReversed()) if (isFolder(to)) await change(path, to);

  const changes = plan.map(([path, from]): FileChange => [path, from, reached.get(path)!]);
  return { changes: changes.filter(([, from, to]) => from !== to), skipped };
}
