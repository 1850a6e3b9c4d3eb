import { lstatSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, sep } from "node:path";
import { Refusal } from "../../schema/refusal.ts";

const maxLinks = 40;

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(join(folder, sep));

/** Also false for a path that cannot be examined, and so cannot be followed either. */
export function isLink(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  } catch {
    return false;
  }
}

/** Where an absolute path leads once every link is followed. Unlike `realpath`, it takes paths that do not exist yet. */
export function realPath(path: string): string {
  const ahead = path.split(sep);
  let real: string = sep;
  let links = 0;
  for (let name; (name = ahead.shift()) !== undefined;) {
    real = join(real, name);
    if (!isLink(real)) continue;
    if (++links > maxLinks) throw new Refusal(400, "invalid_path", "path: Its symbolic links form a loop.");
    const target = readlinkSync(real);
    ahead.unshift(...target.split(sep));
    real = isAbsolute(target) ? sep : dirname(real);
  }
  return real;
}
