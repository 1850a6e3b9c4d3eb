import { closeSync, constants, fstatSync, openSync, readSync, readlinkSync, type Stats } from "node:fs";
import { pathBytes, type Version } from "../../schema/checkpoint.ts";
import { unless } from "./store.ts";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;
const isLinux = process.platform === "linux";
/** O_PATH, which Node does not name, passes through a folder that is not readable. */
const folderOnly = (isLinux ? 0o10_000_000 : O_RDONLY) | O_DIRECTORY | O_NOFOLLOW;

/** The errors of a path that is gone, is not ours to read, or has been swapped for something else. */
export const outOfReach = ["ENOENT", "EACCES", "EPERM", "ENOTDIR", "ELOOP", "EINVAL", "ENXIO"];

/**
 * A folder that was reached without following a link. On Linux its entries are named through its descriptor,
 * so a command that swaps a folder for a link meanwhile cannot redirect anything. Names are as in a FileChange.
 */
export class Folder {
  readonly #fd: number;
  readonly #path: string;

  private constructor(path: string) {
    this.#fd = openSync(Buffer.from(path, "latin1"), folderOnly);
    this.#path = isLinux ? `/proc/self/fd/${this.#fd}` : path;
  }

  static open(realPath: string): Folder {
    using top = new Folder("/");
    return top.enter(pathBytes(realPath).split("/").filter(Boolean));
  }

  enter([name = ".", ...rest]: string[]): Folder {
    const child = new Folder(`${this.#path}/${name}`);
    if (rest.length === 0) return child;
    using passed = child;
    return passed.enter(rest);
  }

  at = (name: string): Buffer => Buffer.from(`${this.#path}/${name}`, "latin1");

  [Symbol.dispose](): void {
    closeSync(this.#fd);
  }
}

export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string => `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
const modeOf = ({ mode }: Stats) => (mode & 0o777).toString(8);

/** Reads no more than `size` bytes, however the file grows, and never waits on a pipe that has taken its place. */
function readFile(path: Buffer, size: number): Buffer | undefined {
  const fd = openSync(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  try {
    if (!fstatSync(fd).isFile()) return undefined;
    const data = Buffer.allocUnsafe(size);
    let filled = 0;
    for (let read; filled < size && (read = readSync(fd, data, filled, size - filled, filled)) > 0;) filled += read;
    return data.subarray(0, filled);
  } finally {
    closeSync(fd);
  }
}

/** What is at a path. `keep` takes the content and gives its hash. Without it, a file is not read. */
export function versionOf(
  path: Buffer,
  stats: Stats,
  keep: ((data: Buffer) => string) | undefined,
): NonNullable<Version> {
  if (stats.isDirectory()) return `folder:${modeOf(stats)}`;
  const isLink = stats.isSymbolicLink();
  if (!isLink && !stats.isFile()) return "unseen";
  const data = keep && unless(outOfReach, () => (isLink ? readlinkSync(path, "buffer") : readFile(path, stats.size)));
  if (!data) return `unkept:${stampOf(stats)}`;
  return isLink ? `link::${keep(data)}` : `file:${modeOf(stats)}:${keep(data)}`;
}
