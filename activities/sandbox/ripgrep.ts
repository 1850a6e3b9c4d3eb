import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { relative } from "node:path";
import { text } from "node:stream/consumers";
import { resolvePath } from "../workspace/resolve-path.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { systemFolders } from "./bounds.ts";
import { isLinux, sandboxPrograms } from "./programs.ts";

/**
 * ripgrep follows no link that it sees, but a running command could put one in its way. So wherever commands run,
 * it gets a view of the workspace alone. It needs no network, and this costs a fraction of the whole sandbox.
 */
function confinement({ root, hidden }: Workspace): string[] {
  const { bwrap, folders, fault } = sandboxPrograms();
  if (!isLinux || !bwrap || fault) return [];
  const shown = [...systemFolders.filter((folder) => folder !== "/etc"), ...folders, root];
  const masks = hidden.flatMap((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return !stats ? [] : stats.isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  });
  const mounts = [...shown.flatMap((folder) => ["--ro-bind-try", folder, folder]), ...masks];
  // The loader finds a program's own libraries through /proc.
  return [bwrap, "--unshare-user", "--unshare-pid", "--die-with-parent", ...mounts, "--proc", "/proc", "--"];
}

const common = "--no-config --hidden --no-require-git --no-ignore-parent --no-ignore-global --no-messages".split(" ");
const escapeGlob = (path: string) => path.replace(/[\\*?[\]{} ]/g, "\\$&");

/** The path from the workspace's root of a file or folder to search. */
export function searchTarget(workspace: Workspace, path: string): string {
  const real = resolvePath(workspace, path);
  const stats = statSync(real, { throwIfNoEntry: false });
  if (!stats) throw new Error(`path: ${path} does not exist.`);
  if (!stats.isFile() && !stats.isDirectory()) throw new Error(`path: ${path} is not a regular file.`);
  return relative(workspace.root, real);
}

/**
 * The arguments that keep a search to the files that match a glob. With a slash in it, it starts at the target.
 * What a --glob matches is searched even if it is ignored, so a name is given as a file type where that says it all.
 */
export function onlyFiles(glob: string, target: string): string[] {
  const name = glob.replace(/^\*\*\//, "");
  if (!/[/:!]/.test(name)) return [`--type-add=wanted:${name}`, "--type=wanted"];
  const [, not, rest] = /^(!?)(.*)$/s.exec(glob)!;
  const from = target && `/${escapeGlob(target)}`;
  return [`--glob=${not}${rest!.includes("/") ? `${from}/${rest!.replace(/^\.?\//, "")}` : rest}`];
}

/** Gives ripgrep's lines, or with --null its paths, in batches, and stops it when the caller has had enough. */
export async function* ripgrep(workspace: Workspace, args: string[], targets: string[], signal: AbortSignal) {
  // The last glob that matches a file decides, so these come after the caller's.
  const left = [".git", ...workspace.hidden.map((path) => `/${escapeGlob(relative(workspace.root, path))}`)];
  const own = [...common, "--no-ignore-messages", ...left.map((glob) => `--glob=!${glob}`)];
  const paths = ["--", ...targets.filter(Boolean).map((target) => (target === "-" ? "./-" : target))];
  const separator = args.includes("--null") ? "\0" : "\n";
  const [program, ...rest] = [...confinement(workspace), sandboxPrograms().rg!, ...args, ...own, ...paths];
  const child = spawn(program!, rest, { cwd: workspace.root, env: {}, signal, stdio: ["ignore", "pipe", "pipe"] });
  const ended = Promise.all([text(child.stderr), once(child, "close")]);
  ended.catch(() => {});
  try {
    let partial = "";
    for await (const chunk of child.stdout.setEncoding("utf8") as AsyncIterable<string>) {
      const lines = (partial + chunk).split(separator);
      partial = lines.pop()!;
      yield lines;
    }
    const [complaint] = await ended;
    if (complaint && !complaint.includes("No files were searched")) throw new Error(complaint.trim().slice(0, 1000));
  } finally {
    child.kill("SIGKILL");
  }
}
