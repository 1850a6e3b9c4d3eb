import { readdir, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { Sql } from "../../infra/postgres/connect.ts";
import { versionsInUse } from "../../infra/stores/file-changes.ts";
import { storageOf } from "../workspace/workspace.ts";
import type { ScanNote } from "./record.ts";
import { contentOf, Store } from "./store.ts";

export const sweepEveryMs = 3_600_000;
/** Longer than any call runs. A workspace that has been left alone for this long gives up its latest scan too. */
const noteLifeMs = 7 * 86_400_000;

const list = (folder: string) => readdir(folder).catch(() => []);

async function removeIfOlder(path: string, ageMs: number, now: number): Promise<void> {
  const stats = await stat(path).catch(() => undefined);
  if (stats && stats.mtimeMs < now - ageMs) await rm(path, { force: true });
}

async function markTree(store: Store, id: string, used: Set<string | undefined>): Promise<void> {
  used.add(id);
  await breathe();
  for (const { version, detail } of store.getTree(id)?.values() ?? []) {
    if (version.startsWith("folder")) await markTree(store, detail, used);
    else used.add(contentOf(version));
  }
}

/** Deletes saved content that no session and no scan refers to. What is under an hour old may be about to be. */
export async function sweepCheckpoints(sql: Sql, dataFolder: string, now = Date.now()): Promise<void> {
  for (const workspaceId of await list(dirname(storageOf(dataFolder, "any")))) {
    const store = new Store(dataFolder, workspaceId);
    const objects = await list(join(store.folder, "objects"));
    if (objects.length === 0) continue;
    const used = new Set<string | undefined>();
    // Notes come first: a call drops its note only once its changes are in the database.
    for (const name of await list(join(store.folder, "notes"))) {
      await removeIfOlder(join(store.folder, "notes", name), noteLifeMs, now);
      const tree = name.includes(".") ? undefined : store.getNote<Partial<ScanNote>>(name)?.tree;
      if (tree) await markTree(store, tree, used);
    }
    for (const { version } of await versionsInUse(sql, workspaceId)) used.add(contentOf(version));
    for (const id of objects)
      if (!used.has(id)) await removeIfOlder(join(store.folder, "objects", id), sweepEveryMs, now);
  }
}
