import type { FileChange } from "../../schema/checkpoint.ts";
import type { Entry, Store, Tree } from "./store.ts";

const subtreeOf = (entry: Entry | undefined) => (entry?.version.startsWith("folder") ? entry.detail : undefined);

function treeOf(store: Store, id: string | undefined): Tree {
  const tree = id === undefined ? new Map() : store.getTree(id);
  if (!tree) throw new Error("A saved listing is missing.");
  return tree;
}

/** The paths that differ between two scans. Folders with equal trees are not entered. */
export function* diff(
  store: Store,
  from: string | undefined,
  to: string | undefined,
  prefix = "",
): Generator<FileChange> {
  if (from === to) return;
  const [before, after] = [treeOf(store, from), treeOf(store, to)];
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const [a, b] = [before.get(name), after.get(name)];
    const untouched = !subtreeOf(a) && a?.detail && a.detail === b?.detail;
    if (a?.version !== b?.version && !untouched) yield [prefix + name, a?.version ?? null, b?.version ?? null];
    // What one scan did not see has been neither made nor deleted.
    if (a?.version !== "unseen" && b?.version !== "unseen") {
      yield* diff(store, subtreeOf(a), subtreeOf(b), `${prefix}${name}/`);
    }
  }
}
