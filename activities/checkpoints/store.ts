import { hash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import type { Version } from "../../schema/checkpoint.ts";
import { storageOf } from "../workspace/workspace.ts";

/** `detail` is a folder's own tree, or the stamp by which a file is known to be unchanged. */
export interface Entry {
  version: NonNullable<Version>;
  detail: string;
}
export type Tree = ReadonlyMap<string, Entry>;

/** Runs a file operation, and gives undefined if it fails with one of these codes. */
export function unless<T>(codes: string[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code!)) return undefined;
    throw error;
  }
}

export const hashOf = (data: Buffer): string => hash("sha256", data);
/** The hash of the content that a version needs, if it needs any. */
export const contentOf = (version: string): string | undefined => /^(?:file|link):\d*:(.+)/.exec(version)?.[1];

const trees = new LRUCache<string, Tree>({
  maxSize: 400_000,
  sizeCalculation: (tree) => tree.size + 1,
  ttl: 600_000,
  ttlAutopurge: true,
});

/**
 * A workspace's saved contents and folder listings, each under its hash, and a few notes. It is beside the workspace,
 * where no tool can reach. Every write is a rename, so any number of workers can share it.
 */
export class Store {
  readonly folder: string;

  constructor(dataFolder: string, workspaceId: string) {
    this.folder = join(storageOf(dataFolder, workspaceId), "checkpoints");
  }

  #write(name: string, data: Buffer | string): void {
    const path = join(this.folder, name);
    const draft = `${path}.${randomUUID()}`;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, data, { mode: 0o600 });
    renameSync(draft, path);
  }

  #read = (name: string) => unless(["ENOENT"], () => readFileSync(join(this.folder, name)));

  put(data: Buffer): string {
    const id = hashOf(data);
    const now = new Date();
    // The new time keeps the sweep away from content that is in use again.
    const known = unless(["ENOENT"], () => (utimesSync(join(this.folder, "objects", id), now, now), true));
    if (!known) this.#write(`objects/${id}`, data);
    return id;
  }

  /** Undefined when the content is missing or damaged. */
  get(id: string): Buffer | undefined {
    const data = this.#read(`objects/${id}`);
    return data && hashOf(data) === id ? data : undefined;
  }

  putTree(tree: Tree): string {
    const id = this.put(Buffer.from(JSON.stringify([...tree])));
    trees.set(id, tree);
    return id;
  }

  getTree(id: string): Tree | undefined {
    const held = trees.get(id);
    const data = held ? undefined : this.get(id);
    if (!data) return held;
    const tree = new Map(JSON.parse(String(data)) as [string, Entry][]);
    trees.set(id, tree);
    return tree;
  }

  setNote = (name: string, value: unknown): void => this.#write(`notes/${name}`, JSON.stringify(value));
  dropNote = (name: string): void => rmSync(join(this.folder, "notes", name), { force: true });

  /** A power cut can leave a note empty. */
  getNote<T>(name: string): T | undefined {
    const data = this.#read(`notes/${name}`);
    return data?.length ? (JSON.parse(String(data)) as T) : undefined;
  }
}
