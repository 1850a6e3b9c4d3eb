import { hash } from "node:crypto";
import type { Tool } from "@modelcontextprotocol/client";
import type { McpServerConfig } from "../../schema/config/mcp.ts";
import type { McpServer } from "../../schema/mcp.ts";
import { json, type Sql } from "../postgres/connect.ts";

export interface McpListing {
  tools: Tool[];
}

export interface McpReport extends Pick<McpServer, "status" | "error" | "protocolVersion"> {
  listing: McpListing;
}

export const mcpFingerprint = (config: McpServerConfig): string => hash("sha256", JSON.stringify(config), "base64url");

export async function saveMcpReport(sql: Sql, name: string, config: McpServerConfig, report: McpReport): Promise<void> {
  const { status, error, protocolVersion, listing } = report;
  await sql`
    insert into mcp_servers (name, fingerprint, status, error, protocol_version, listing)
    values (${name}, ${mcpFingerprint(config)}, ${status}, ${error}, ${protocolVersion}, ${json(sql, listing)})
    on conflict (name) do update set (fingerprint, status, error, protocol_version, listing, checked_at) =
      (excluded.fingerprint, excluded.status, excluded.error, excluded.protocol_version, excluded.listing, now())`;
}

export async function readMcpReport(sql: Sql, name: string, config: McpServerConfig) {
  const [row] = await sql<(McpReport & { checkedAt: Date })[]>`
    select case when checked_at > now() - interval '2 minutes' then status else 'unknown' end as status,
      error, protocol_version, listing, checked_at
    from mcp_servers where name = ${name} and fingerprint = ${mcpFingerprint(config)}`;
  return row;
}
