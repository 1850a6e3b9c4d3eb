import { relative, resolve } from "node:path";
import { Refusal } from "../../schema/refusal.ts";
import { isWithin, realPath } from "./real-path.ts";
import type { Workspace } from "./workspace.ts";

/** Some file systems ignore case. */
const isAmong = (path: string, guarded: string[]) =>
  guarded.some((each) => isWithin(path.toLowerCase(), each.toLowerCase()));

const isInGit = ({ root }: Workspace, path: string) => /(^|\/)\.git(\/|$)/i.test(relative(root, path));

/**
 * The real path of a name in the workspace, which need not exist. Refuses one that leads outside or to something
 * guarded. A running command can change the answer, so open files through `files.ts`, which holds each folder open.
 */
export function resolvePath(workspace: Workspace, path: string, access: "read" | "write" = "read"): string {
  const named = resolve(workspace.root, path);
  const real = realPath(named);
  const refusal = (why: string) => new Refusal(403, "forbidden_path", `path: ${path} ${why}.`);
  if (!isWithin(real, workspace.root)) throw refusal("is outside the workspace");
  if (isAmong(real, workspace.hidden)) throw refusal("belongs to Perdure's own settings or data");
  if (
    access === "write" &&
    (isAmong(real, workspace.readOnly) || isInGit(workspace, named) || isInGit(workspace, real))
  ) {
    throw refusal("is read-only, because code outside the sandbox depends on it");
  }
  return real;
}
