import type { LoadedConfig } from "../../infra/config/live-config.ts";
import type { AgentConfig } from "../../schema/config.ts";
import type { McpHub } from "../mcp/hub.ts";
import { builtInTools } from "./built-in/index.ts";
import { selectTools } from "./catalog/select-tools.ts";
import { ToolThreads } from "./threads/pool.ts";
import type { Tool } from "./tool.ts";

/** The tools that an agent may use, by name. */
export type ToolRegistry = (config: LoadedConfig, agent: AgentConfig) => Map<string, Tool>;

const family = { name: "custom", summary: "More tools that were written for this installation" };

function configTools({ tools }: LoadedConfig, threads: ToolThreads): Tool[] {
  return Object.entries(tools).map(([name, { description, input, risk, idempotent, timeout }]) => ({
    name,
    description,
    inputSchema: input,
    family,
    risk,
    idempotent,
    timeoutMs: timeout,
    async check(value) {
      const { status, output } = await threads.run({ name, input: value }, AbortSignal.timeout(timeout));
      return status === "ok" ? undefined : output;
    },
    run: (value, { signal, ...context }) => threads.run({ name, input: value, context }, signal),
  }));
}

export function createToolRegistry(mcp: Pick<McpHub, "tools">): ToolRegistry {
  const versions = new WeakMap<LoadedConfig, Tool[]>();
  let threads: ToolThreads | undefined;

  return (config, agent) => {
    if (!versions.has(config)) {
      threads?.retire();
      threads = config.snapshot && Object.keys(config.tools).length > 0 ? new ToolThreads(config.snapshot) : undefined;
      // A tool in the config replaces a built-in one of the same name.
      const offered = builtInTools.filter((tool) => tool.offered?.(config) ?? true);
      versions.set(config, [...offered, ...(threads ? configTools(config, threads) : [])]);
    }
    const tools = [...versions.get(config)!, ...mcp.tools];
    const selection = { tools, entries: agent.tools, defined: Object.keys(config.tools) };
    return selectTools(selection, config.toolCatalog);
  };
}
