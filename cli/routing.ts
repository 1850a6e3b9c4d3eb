import type { Command } from "commander";
import { api } from "./connect.ts";
import { globalOptions, note, printEach, printRow } from "./output.ts";

const columns = ["mode", "advised", "ran", "turns", "failedTurns", "attempts", "failures", "medianMs"] as const;

export function addRoutingCommand(program: Command): void {
  program
    .command("routing")
    .description("compare adaptive routing's advice with what ran")
    .option("--since <duration>", "how far back to look", "1d")
    .action(async ({ since }: { since: string }) => {
      const { items } = await api().get("/v1/admin/routing/report", { query: { since } });
      if (items.length === 0) note(`No turn was routed in the last ${since}. Is routing.adaptive "shadow" or "apply"?`);
      else if (!globalOptions.json) printRow(...columns, "costUsd");
      await printEach(items, (item) => [...columns.map((column) => item[column]), item.costUsd?.toFixed(6)]);
    });
}
