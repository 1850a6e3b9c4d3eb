import { z } from "zod";
import { defineBuiltIn } from "../built-in/define.ts";
import type { Tool } from "../tool.ts";
import { describeFamilies, oneLine } from "./family.ts";

export const expandToolName = "tool_catalog_expand";
const lead = "Now in view: ";
const maxMatches = 8;

/** The result in the history is the only record of an expansion, so it follows a rewind or a fork. */
export const namesExpandedBy = (output: string): string[] =>
  output.startsWith(lead) ? output.split("\n", 1)[0]!.slice(lead.length).split(", ") : [];

async function search(tools: readonly Tool[], query: string): Promise<Tool[]> {
  const { default: MiniSearch } = await import("minisearch");
  const index = new MiniSearch({ fields: ["name", "text"] });
  index.addAll(
    tools.map(({ name, description, family }, id) => ({
      id,
      name: name.replace(/([a-z])([A-Z])/g, "$1 $2"),
      text: `${description.slice(0, 1000)} ${family!.name}`,
    })),
  );
  const matches = index.search(query, { boost: { name: 2 }, prefix: (term) => term.length > 2, fuzzy: 0.15 });
  return matches.slice(0, maxMatches).map(({ id }) => tools[id as number]!);
}

const input = z
  .object({
    names: z.array(z.string().max(100)).max(100).optional().describe("Families or single tools"),
    query: z.string().max(300).optional().describe("Keywords for what you need"),
  })
  .refine(({ names, query }) => names?.length || query?.trim(), "Give names or a query");

/** Makes the tool by which a model brings some of these tools into view. */
export function expandTool(tools: readonly Tool[], maxExpanded: number): Tool {
  const hidden = tools.filter(({ family }) => family);
  return defineBuiltIn({
    name: expandToolName,
    description:
      "Brings more tools into view, by name or by search. Use it before you say that you cannot do something.",
    input,
    risk: "read",
    async execute({ names = [], query }) {
      const chosen = new Set<Tool>();
      const notes: string[] = [];
      const choose = (what: string, found: Tool[]) => {
        if (new Set([...chosen, ...found]).size <= maxExpanded) for (const tool of found) chosen.add(tool);
        else {
          const lines = found.map(({ name, description }) => `- ${name}: ${oneLine(description, 60)}`);
          notes.push(`${what} does not fit: the limit is ${maxExpanded} tools. Name those you need:`, ...lines);
        }
      };
      const unknown: string[] = [];
      for (const name of new Set(names)) {
        const found = tools.filter((tool) => tool.name === name || tool.family?.name === name);
        if (found.length > 0) choose(`"${name}"`, found);
        else unknown.push(`No family or tool is named "${name}".`);
      }
      if (query?.trim()) {
        const found = await search(hidden, query);
        if (found.length > 0) choose("What the query found", found.slice(0, maxExpanded));
        else unknown.push("No tool matches the query.");
      }
      if (unknown.length > 0) notes.push(...unknown, "The families are:", describeFamilies(hidden));
      const first = chosen.size > 0 ? lead + [...chosen].map(({ name }) => name).join(", ") : "Nothing new is in view.";
      return [first, ...notes].join("\n");
    },
  });
}
