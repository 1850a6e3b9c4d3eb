// Keeps the items of a workspace in line with its memory/**/*.md.
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Backend } from "../../infra/backend.ts";
import { log } from "../../infra/log.ts";
import { transaction } from "../../infra/postgres/db.ts";
import { derivedId, type NewItem, putItems, removeThread } from "../../infra/stores/context-items.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { FileEntry } from "../../schema/workspace.ts";
import { listFolder } from "../workspace/files.ts";
import { openWorkspace, type Workspace } from "../workspace/workspace.ts";
import { passagesOf } from "./passages.ts";
import { peek, versionOf, type WorkspaceRef } from "./prompt-files.ts";
import { readMarkdown } from "./read-markdown.ts";

type Host = Pick<Backend, "db" | "home" | "config">;

const root = "memory";
const [maxEntries, maxFileBytes] = [5000, 1024 * 1024];
const [recheckMs, maxWaitMs] = [10_000, 2000];

/** Links are not followed. */
async function markdownFiles(workspace: Workspace): Promise<FileEntry[]> {
  const seen: FileEntry[] = [];
  const folders = [root];
  for (const folder of folders) {
    if (seen.length >= maxEntries) break;
    const { entries } = await listFolder(workspace, folder, 0, maxEntries - seen.length).catch((error) =>
      error instanceof Refusal ? { entries: [] } : Promise.reject(error as Error),
    );
    seen.push(...entries);
    folders.push(...entries.filter(({ type }) => type === "folder").map(({ path }) => path));
  }
  return seen.filter(({ type, path }) => type === "file" && /\.md$/i.test(path));
}

/** Without a file, takes the path out of the index. */
async function indexFile({ db }: Host, workspaceId: string, path: string, file?: FileEntry & { text: string }) {
  const thread = `${workspaceId} ${path}`;
  await transaction(db, async ({ sql }) => {
    const [owner] = await sql<
      { userId: string }[]
    >`select user_id from workspaces where id = ${workspaceId} for no key update`;
    if (!owner) return;
    const items = passagesOf(file?.text ?? "").map(({ headings, text }, index): NewItem => ({
      id: derivedId(thread, index, text),
      source: "memory",
      userId: owner.userId,
      workspaceId,
      thread,
      title: [path, ...headings].join(" > "),
      text,
      occurredAt: file?.modifiedAt,
      metadata: { path },
    }));
    await sql.batch([
      removeThread(sql, thread),
      putItems(sql, items),
      sql`delete from memory_files where workspace_id = ${workspaceId} and path = ${path}`,
      ...(file ? [sql`insert into memory_files values (${workspaceId}, ${path}, ${fileVersion(file)})`] : []),
    ]);
  });
}

const fileVersion = ({ size, modifiedAt }: FileEntry) => `${size} ${modifiedAt.getTime()}`;

async function sync(host: Host, ref: WorkspaceRef): Promise<void> {
  const rows = await host.db.sql<{ path: string; version: string }[]>`
    select path, version from memory_files where workspace_id = ${ref.id}`;
  const indexed = new Map(rows.map(({ path, version }) => [path, version]));
  if (peek(host, ref, root)?.isDirectory()) {
    const workspace = openWorkspace(host, ref);
    for (const file of await markdownFiles(workspace)) {
      if (indexed.get(file.path) !== fileVersion(file)) {
        await indexFile(host, ref.id, file.path, {
          ...file,
          text: await readMarkdown(workspace, file.path, maxFileBytes),
        });
      }
      indexed.delete(file.path);
    }
  }
  for (const path of indexed.keys()) await indexFile(host, ref.id, path);
}

/** Reads only the files that have changed. Never throws: the index then stays as it was. */
export const syncMemoryFiles = (host: Host, ref: WorkspaceRef): Promise<void> =>
  sync(host, ref).catch((error) => log.warn({ err: error, workspaceId: ref.id }, "memory files could not be indexed"));

export async function syncAfterChange(host: Host, ref: WorkspaceRef, path: string): Promise<void> {
  if (path.includes(`${root}/`)) await syncMemoryFiles(host, ref);
}

const checked = new LRUCache<string, { version: string; at: number }>({ max: 10_000 });

/**
 * For a turn, which must not pay for a walk. It waits only if the folder itself has changed, and otherwise looks for
 * edits from outside in the background. Says whether the workspace may have items.
 */
export async function watchMemoryFiles(host: Host, ref: WorkspaceRef, hasItems: boolean): Promise<boolean> {
  const stats = peek(host, ref, root);
  if (!stats && !hasItems) return false;
  const [last, now] = [checked.get(ref.id), { version: stats ? versionOf(stats) : "", at: Date.now() }];
  if (last?.version === now.version && now.at - last.at < recheckMs) return Boolean(stats);
  checked.set(ref.id, now);
  const syncing = syncMemoryFiles(host, ref);
  if (last?.version !== now.version) await Promise.race([syncing, sleep(maxWaitMs, undefined, { ref: false })]);
  return Boolean(stats);
}
