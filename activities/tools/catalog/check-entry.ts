import type { Config } from "../../../schema/config.ts";
import { mcpPrefix } from "../../mcp/describe-tools.ts";
import { builtInTools } from "../built-in/index.ts";
import { expandToolName } from "./expand.ts";
import { entryMatches } from "./select-tools.ts";

/** Whether an entry in an agent's `tools` can match anything. What an MCP server will list is not known yet. */
export function namesSomeTool(config: Config, entry: string): boolean {
  const names = [...builtInTools.map(({ name }) => name), expandToolName, ...Object.keys(config.tools)];
  const prefixes = Object.keys(config.mcpServers).map(mcpPrefix);
  return (
    names.some((name) => entryMatches(entry, name)) ||
    prefixes.some((prefix) => entry.startsWith(prefix) || entryMatches(entry, prefix))
  );
}
