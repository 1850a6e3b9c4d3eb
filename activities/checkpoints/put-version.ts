import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import type { Version } from "../../schema/checkpoint.ts";
import { type Folder, versionOf } from "./folder.ts";
import { hashOf, unless } from "./store.ts";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW } = fs.constants;
const modeOf = (version: string) => Number.parseInt(version.split(":")[1]!, 8);
export const isFolder = (version: Version): boolean => version?.startsWith("folder") ?? false;
/** The same folder with a mode that lets its owner fill or empty it. */
export const writable = (version: Version): Version =>
  isFolder(version) ? `folder:${(modeOf(version!) | 0o700).toString(8)}` : version;

export function currentVersion(folder: Folder, name: string, maxFileBytes: number): Version {
  const stats = fs.lstatSync(folder.at(name), { throwIfNoEntry: false });
  return stats ? versionOf(folder.at(name), stats, stats.size <= maxFileBytes ? hashOf : undefined) : null;
}

/** A folder goes only if it is empty. */
export const remove = (folder: Folder, name: string, version: Version): void =>
  (isFolder(version) ? fs.rmdirSync : fs.unlinkSync)(folder.at(name));

/** Sets the mode through a descriptor, because chmod follows links. */
function withMode(fd: number, version: string, work?: () => void): void {
  try {
    work?.();
    fs.fchmodSync(fd, modeOf(version));
  } finally {
    fs.closeSync(fd);
  }
}

/** Replaces the name and never writes through it, so that neither kind of link leads anywhere else. */
export function putVersion(folder: Folder, name: string, version: string, content: Buffer | undefined): void {
  const path = folder.at(name);
  const { uid, gid } = fs.lstatSync(path, { throwIfNoEntry: false }) ?? fs.statSync(folder.at("."));
  if (!content) {
    unless(["EEXIST"], () => fs.mkdirSync(path));
    const fd = fs.openSync(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    return withMode(fd, version, () => unless(["EPERM"], () => fs.fchownSync(fd, uid, gid)));
  }
  const draft = folder.at(`.perdure-${randomUUID()}`);
  try {
    if (version.startsWith("link")) fs.symlinkSync(content, draft);
    else {
      const fd = fs.openSync(draft, "wx", 0o600);
      withMode(fd, version, () => fs.writeFileSync(fd, content));
    }
    unless(["EPERM"], () => fs.lchownSync(draft, uid, gid));
    fs.renameSync(draft, path);
  } finally {
    unless(["ENOENT"], () => fs.unlinkSync(draft));
  }
}
