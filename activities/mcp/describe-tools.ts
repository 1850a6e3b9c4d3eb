import { hash } from "node:crypto";
import type { Tool as Definition } from "@modelcontextprotocol/client";
import type { McpListing } from "../../infra/stores/mcp-servers.ts";
import type { McpServerConfig } from "../../schema/config/mcp.ts";
import type { McpServer } from "../../schema/mcp.ts";

export const mcpPrefix = (server: string): string => `mcp__${server}__`;

/** Providers take 64 letters, digits, _ or -. A name that had to change gets a hash, which keeps it apart from others. */
export function mcpToolName(server: string, tool: string): string {
  const whole = mcpPrefix(server) + tool;
  if (/^[\w-]{1,64}$/.test(whole)) return whole;
  return `${whole.replace(/[^\w-]/g, "_").slice(0, 55)}_${hash("sha256", tool).slice(0, 8)}`;
}

export type DescribedTool = McpServer["tools"][number] & { definition: Definition };

/** The name and risk under which each of a server's tools is offered. */
export function describeTools(server: string, config: McpServerConfig, { tools }: McpListing): DescribedTool[] {
  return tools
    .filter(({ execution }) => execution?.taskSupport !== "required")
    .map((definition) => {
      const { name, title, description, annotations } = definition;
      const hints = config.trusted ? annotations : undefined;
      const hinted = hints?.readOnlyHint ? "read" : hints?.destructiveHint === false ? "write" : "dangerous";
      return {
        name: mcpToolName(server, name),
        description: (description || title || name).slice(0, 4000).toWellFormed(),
        risk: Object.hasOwn(config.risks, name) ? config.risks[name]! : hinted,
        idempotent: hints?.idempotentHint === true,
        definition,
      } as const;
    })
    .toSorted((a, b) => (a.name < b.name ? -1 : 1));
}
