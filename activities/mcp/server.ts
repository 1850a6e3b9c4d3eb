import { isDeepStrictEqual } from "node:util";
import { type Schema, Validator } from "@cfworker/json-schema";
import { log } from "../../infra/log.ts";
import type { Sql } from "../../infra/postgres/connect.ts";
import { coalesce } from "../../infra/repeat.ts";
import { type McpListing, type McpReport, readMcpReport, saveMcpReport } from "../../infra/stores/mcp-servers.ts";
import { toJsonSchema } from "../../schema/config.ts";
import type { McpServerConfig } from "../../schema/config/mcp.ts";
import type { Tool } from "../tools/tool.ts";
import { callTool } from "./call-tool.ts";
import { describeTools } from "./describe-tools.ts";
import { McpLink } from "./link.ts";

export interface RunningServer {
  config: McpServerConfig;
  /** The last that the server listed. They stay while it is down, so that requests to the model do not change. */
  tools: Tool[];
  /** Resolves once the tools are known, or have been waited for long enough. */
  listed: Promise<unknown>;
  stop(): Promise<void>;
}

/** Saves a person from approving a call that cannot work. The server has the last word on its own schema. */
function checkInput(schema: object, input: unknown): string | undefined {
  try {
    const fault = new Validator(structuredClone(schema) as Schema, "2020-12").validate(input).errors.at(-1);
    return fault && `${fault.instanceLocation}: ${fault.error}`;
  } catch {
    return undefined;
  }
}

function toTools(server: string, config: McpServerConfig, listing: McpListing, link: () => McpLink): Tool[] {
  const names = listing.tools.slice(0, 12).map(({ name }) => name);
  const family = { name: `mcp__${server}`, summary: config.description ?? names.join(", ") };
  return describeTools(server, config, listing).map(({ definition, ...described }) => ({
    ...described,
    family,
    inputSchema: { properties: {}, ...toJsonSchema(definition.inputSchema) },
    timeoutMs: config.timeout,
    check: async (input) => checkInput(definition.inputSchema, input),
    run: (input, { signal }) =>
      callTool({ server, link: link(), definition, input: input as Record<string, unknown>, signal }),
  }));
}

/** Starts from the tools that a worker last saw, so that a turn which is taken over finds its tool at once. */
export async function runServer(sql: Sql, name: string, config: McpServerConfig): Promise<RunningServer> {
  const stored = await readMcpReport(sql, name, config);
  const server: Pick<RunningServer, "config" | "tools"> = { config, tools: [] };
  let last: McpReport | undefined;
  const save = coalesce(() =>
    saveMcpReport(sql, name, config, last!).catch((err) => log.debug({ err }, "could not save an MCP server's status")),
  );
  const link: McpLink = new McpLink(config, stored?.listing ?? { tools: [] }, (report) => {
    const { status, error, listing } = report;
    if (status !== last?.status) log[error ? "warn" : "info"]({ server: name, error }, `MCP server ${status}`);
    if (!isDeepStrictEqual(listing, last?.listing)) server.tools = toTools(name, config, listing, () => link);
    last = report;
    save();
  });
  return Object.assign(server, { listed: stored ? Promise.resolve() : link.connection(), stop: () => link.stop() });
}
