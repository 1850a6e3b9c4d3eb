import { existsSync, lstatSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FilesystemConfig } from "@anthropic-ai/sandbox-runtime";
import { isRoot } from "../../infra/embedded/programs.ts";
import { type Installation, secretPaths } from "../workspace/guarded-paths.ts";
import { realPath } from "../workspace/real-path.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { isLinux, sandboxPrograms } from "./programs.ts";

export const systemFolders = (
  isLinux
    ? "/usr /bin /sbin /lib /lib32 /lib64 /etc /nix/store"
    : "/usr /bin /sbin /System /Library /private/etc /private/var/select /dev /opt/homebrew"
)
  .split(" ")
  .filter((path) => existsSync(path));

export const nodeFolder = dirname(process.execPath);

/** A command has its worker's uid, so under root the modes of these files would not keep it out. */
function privateFiles(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isSymbolicLink()) return [];
    const path = join(folder, entry.name);
    if (!(lstatSync(path).mode & 0o004)) return [path];
    return entry.isDirectory() ? privateFiles(path) : [];
  });
}

let systemSecrets: string[] | undefined;

const literal = (paths: string[]) => [...new Set(paths)].map((path) => ({ path, literal: true as const }));

/** Nothing can be read unless it is listed here. Of two entries that cover a path, the deeper one holds. */
export function fileBounds(installation: Installation, workspace: Workspace, programs: string[]): FilesystemConfig {
  const { root, home, hidden, readOnly } = workspace;
  const { readPaths } = installation.config.current.sandbox;
  systemSecrets ??= isRoot && isLinux ? privateFiles("/etc") : [];
  const tools = [...sandboxPrograms().folders, nodeFolder, join(nodeFolder, "../lib/node_modules"), ...programs];
  const secrets = secretPaths(installation).map(realPath);
  // A hidden folder is covered by an empty one, through which the workspace's home stays writable.
  const hiddenFiles = hidden.filter((path) => !statSync(path, { throwIfNoEntry: false })?.isDirectory());
  return {
    denyRead: literal(["/", ...secrets, ...systemSecrets]),
    allowRead: literal([...systemFolders, ...tools, ...readPaths, root, home]),
    allowWrite: literal([root, home]),
    denyWrite: literal([...hiddenFiles, ...readOnly]),
  };
}
