import type { Command } from "commander";
import { api } from "./connect.ts";
import { globalOptions, print, printRow } from "./output.ts";

export function addMcpCommands(program: Command): void {
  program
    .command("mcp")
    .description("look at the MCP servers")
    .command("list", { isDefault: true })
    .description("print each server's name, transport, status, number of tools and error")
    .option("-t, --tools", "also print each tool and its risk")
    .action(async (options: { tools?: boolean }) => {
      for await (const server of api().list("/v1/mcp-servers")) {
        const { name, type, status, tools, error } = server;
        print(server, name, type, status, `${tools.length} tools`, ...(error ? [JSON.stringify(error)] : []));
        if (options.tools && !globalOptions.json) for (const tool of tools) printRow(`  ${tool.name}`, tool.risk);
      }
    });
}
