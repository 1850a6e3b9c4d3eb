import { mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Backend } from "../../infra/backend.ts";
import { sessionWorkspace } from "../../infra/stores/workspaces.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { WorkspaceRecord } from "../../schema/workspace.ts";
import { guardedPaths, type Installation } from "./guarded-paths.ts";
import { isWithin, realPath } from "./real-path.ts";

/** Every path here is absolute and has no link in it. */
export interface Workspace {
  id: string;
  root: string;
  /** The `$HOME` of its commands, with their caches and installed tools. It is apart from `root`. */
  home: string;
  /** Paths under `root` that nothing may read, list or change, such as the config in a bound folder. */
  hidden: string[];
  /** Paths under `root` that nothing may change. */
  readOnly: string[];
}

/** All that Perdure keeps on disk for a workspace. */
export const storageOf = (dataFolder: string, id: string): string => join(realPath(dataFolder), "workspaces", id);

/** The real path of a folder that may be bound. */
export function bindableFolder(dataFolder: string, folder: string): string {
  const root = realPath(folder);
  const refusal = (why: string) => new Refusal(400, "invalid_folder", `workspace.folder: ${folder} ${why}.`);
  try {
    statSync(`${root}/`);
  } catch {
    throw refusal("is not a folder on the server");
  }
  if (isWithin(root, realPath(dataFolder))) throw refusal("is in Perdure's data folder");
  if (isWithin(realPath(homedir()), root)) throw refusal("holds the whole home folder. Choose a folder inside that");
  return root;
}

export function openWorkspace(
  installation: Installation,
  { id, folder }: Pick<WorkspaceRecord, "id" | "folder">,
): Workspace {
  const storage = storageOf(installation.home, id);
  const home = join(storage, "home");
  if (folder === null) {
    const root = join(storage, "files");
    mkdirSync(root, { recursive: true, mode: 0o700 });
    return { id, root, home, hidden: [], readOnly: [] };
  }
  // It was a real path when it was bound. A command in a folder above it could since have put a link in its place.
  if (bindableFolder(installation.home, folder) !== folder) {
    throw new Refusal(409, "invalid_folder", `The workspace's folder ${folder} has been replaced by a link.`);
  }
  return { id, root: folder, home, ...guardedPaths(installation, folder) };
}

/** The workspace that a session works in. Its folder is made on demand. */
export const workspaceOf = async (backend: Backend, sessionId: string): Promise<Workspace> =>
  openWorkspace(backend, await sessionWorkspace(backend.db.sql, sessionId));
