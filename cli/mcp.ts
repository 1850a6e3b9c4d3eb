import type { Command } from "commander";
import type { McpServer } from "../schema/mcp.ts";
import { listAll } from "./connect.ts";

export function addMcpCommands(program: Command): void {
  program
    .command("mcp")
    .description("look at the MCP servers")
    .command("list", { isDefault: true })
    .description("print each server's name, transport, status, number of tools and error")
    .option("-t, --tools", "also print each tool and its risk")
    .action(async (options: { tools?: boolean }) => {
      for await (const { name, type, status, tools, error } of listAll<McpServer>("/v1/mcp-servers")) {
        console.log(
          [name, type, status, `${tools.length} tools`, ...(error ? [JSON.stringify(error)] : [])].join("\t"),
        );
        if (options.tools) for (const tool of tools) console.log(`  ${tool.name}\t${tool.risk}`);
      }
    });
}
