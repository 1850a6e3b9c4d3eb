import { describeTools } from "../../activities/mcp/describe-tools.ts";
import { readMcpReport } from "../../infra/stores/mcp-servers.ts";
import { page, pageOf, pageQuery } from "../../schema/common.ts";
import { type McpServer, mcpServer } from "../../schema/mcp.ts";
import { route } from "../route.ts";

const unreported = { status: "unknown", error: null, protocolVersion: null, checkedAt: null } as const;

export const mcpRoutes = [
  route({
    method: "get",
    path: "/v1/mcp-servers",
    summary: "List the MCP servers with their status and tools",
    admin: true,
    query: pageQuery,
    returns: page(mcpServer),
    async handle({ db, config, query }) {
      const { items, nextCursor } = pageOf(Object.entries(config.current.mcpServers), query);
      const servers = items.map(async ([name, settings]): Promise<McpServer> => {
        const stored = await readMcpReport(db.sql, name, settings);
        const { listing, ...report } = stored ?? { ...unreported, listing: { tools: [] } };
        const tools = describeTools(name, settings, listing).map(({ definition: _, ...tool }) => tool);
        return { name, type: settings.type, trusted: settings.trusted, ...report, tools };
      });
      return { items: await Promise.all(servers), nextCursor };
    },
  }),
];
