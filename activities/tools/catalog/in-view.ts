import type { ToolCatalogConfig } from "../../../schema/config/tool-catalog.ts";
import type { HistoryMessage } from "../../../schema/message.ts";
import type { Tool } from "../tool.ts";
import { expandToolName, namesExpandedBy } from "./expand.ts";
import { describeFamilies } from "./family.ts";

/** In the order in which they first came into view. Past the limit, those asked for longest ago leave it. */
function expandedNames(history: readonly HistoryMessage[], hidden: Map<string, Tool>, max: number): string[] {
  const asked = history
    .flatMap(({ parts }) => parts)
    .flatMap((part) =>
      part.type === "tool_result" && part.name === expandToolName && part.status === "ok"
        ? namesExpandedBy(part.output)
        : [],
    )
    .filter((name) => hidden.has(name));
  const recent = new Set([...new Set(asked.toReversed())].slice(0, max));
  return [...new Set(asked)].filter((name) => recent.has(name));
}

/**
 * Of the tools on offer, those whose schemas go into a request: the ones without a family, the catalog, and then
 * what the history has expanded. An expansion only adds to the end.
 */
export function toolsInView(
  offered: readonly Tool[],
  history: readonly HistoryMessage[],
  { maxExpanded }: ToolCatalogConfig,
): Tool[] {
  const core = offered.filter(({ name, family }) => !family && name !== expandToolName);
  const hidden = new Map(offered.filter(({ family }) => family).map((tool) => [tool.name, tool]));
  const expand = offered.find(({ name }) => name === expandToolName);
  if (!expand || hidden.size === 0) return core;
  return [
    ...core,
    { ...expand, description: `${expand.description} Families:\n${describeFamilies([...hidden.values()])}` },
    ...expandedNames(history, hidden, maxExpanded).map((name) => hidden.get(name)!),
  ];
}
