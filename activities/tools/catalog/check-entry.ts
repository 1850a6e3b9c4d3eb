import type { Config } from "../../../schema/config.ts";
import { builtInTools } from "../built-in/index.ts";
import { expandToolName } from "./expand.ts";
import { entryMatches } from "./select-tools.ts";

/** Whether an entry in an agent's `tools` can match anything. */
export function namesSomeTool(config: Config, entry: string): boolean {
  const names = [...builtInTools.map(({ name }) => name), expandToolName, ...Object.keys(config.tools)];
  return names.some((name) => entryMatches(entry, name));
}
