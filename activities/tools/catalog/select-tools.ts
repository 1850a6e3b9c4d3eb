import type { ToolCatalogConfig } from "../../../schema/config/tool-catalog.ts";
import type { Tool } from "../tool.ts";
import { expandTool } from "./expand.ts";

/** An entry in an agent's `tools` is a name, or the start of names followed by `*`. */
export const entryMatches = (entry: string, name: string): boolean =>
  entry.endsWith("*") ? name.startsWith(entry.slice(0, -1)) : entry === name;

interface Selection {
  /** Of two with one name, the later replaces the earlier. */
  tools: readonly Tool[];
  /** The agent's list, if it has one. */
  entries: readonly string[] | undefined;
  /** The tools that the config defines. */
  defined: readonly string[];
}

/** The tools that an agent may use. Those that are in view from the start come without their family. */
export function selectTools({ tools, entries, defined }: Selection, limits: ToolCatalogConfig): Map<string, Tool> {
  const allowed = tools.filter(({ name }) => entries?.some((entry) => entryMatches(entry, name)) ?? true);
  const selected = new Map(allowed.map((tool) => [tool.name, tool]));
  const wanted = [...new Set([...(entries ?? []), ...defined])].filter((name) => selected.get(name)?.family);
  for (const name of wanted.slice(0, limits.maxInView)) {
    selected.set(name, { ...selected.get(name)!, family: undefined });
  }
  const all = [...selected.values()];
  if (all.some(({ family }) => family)) {
    const expand = expandTool(all, limits.maxExpanded);
    selected.set(expand.name, expand);
  }
  return selected;
}
