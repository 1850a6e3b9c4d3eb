import type { Command } from "commander";
import { api } from "./connect.ts";
import { globalOptions, printJson } from "./output.ts";

export function addRoutingCommand(program: Command): void {
  program
    .command("routing")
    .description("compare adaptive routing's advice with what ran")
    .option("--since <duration>", "how far back to look", "1d")
    .action(async ({ since }: { since: string }) => {
      const { items } = await api().get("/v1/admin/routing/report", { query: { since } });
      if (globalOptions.json) for (const item of items) printJson(item);
      else if (items.length > 0) console.table(items);
      else console.log(`No turn was routed in the last ${since}. Is routing.adaptive "shadow" or "apply"?`);
    });
}
