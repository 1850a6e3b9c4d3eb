import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { isWithin, realPath } from "./real-path.ts";

const maxRepositories = 200;

/** The paths that one of git's small files names, relative to a folder. */
function namedIn(folder: string, name: string, pattern: RegExp): string[] {
  const file = join(folder, name);
  const stats = existsSync(file) && statSync(file);
  if (!stats || !stats.isFile() || stats.size > 100_000) return [];
  return [...readFileSync(file, "utf8").matchAll(pattern)].map(([, path]) => resolve(folder, path!));
}

function repositoryOf(tree: string): string[] {
  const git = join(tree, ".git");
  // The sandbox then holds the name with an empty folder, which git passes over. An empty file would stop it.
  if (!existsSync(git)) return [join(git, "config")];
  const folders = [git, ...namedIn(tree, ".git", /^gitdir: (.+)/g)];
  return [...folders, ...folders.flatMap((folder) => namedIn(folder, "commondir", /^(.+)/g))];
}

/**
 * The repositories that git consults when it is run in a folder. Each is guarded whole: files that do not exist yet,
 * such as `commondir`, redirect git too, and git fails on an empty one put there to hold the name.
 */
export function gitPaths(root: string): string[] {
  const trees = new Set([root]);
  for (const tree of trees) {
    const submodules = namedIn(tree, ".gitmodules", /^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]+)/gm);
    for (const path of submodules.filter((each) => existsSync(`${each}/`)).map(realPath)) {
      if (isWithin(path, root) && trees.size < maxRepositories) trees.add(path);
    }
  }
  const lists = [...trees].map((tree) => join(tree, ".gitmodules")).filter((path) => existsSync(path));
  return [...[...trees].flatMap(repositoryOf), ...lists];
}
