import { relative } from "node:path";
import { pathBytes } from "../../schema/checkpoint.ts";
import type { Workspace } from "../workspace/workspace.ts";

export type Bounds = Pick<Workspace, "root" | "hidden" | "readOnly">;

/** Tells the paths that tools may not change. Checkpoints neither copy nor restore them. */
export function guardOf({ root, hidden, readOnly }: Bounds): (path: string) => boolean {
  const guarded = [...hidden, ...readOnly].map((path) => pathBytes(relative(root, path)));
  return (path) => guarded.some((each) => path.startsWith(each) && (!each || (path[each.length] ?? "/") === "/"));
}
