import type { Command } from "commander";
import { api } from "./connect.ts";
import { globalOptions, print, printRow } from "./output.ts";

const columns = [
  "day",
  "userId",
  "model",
  "requests",
  "failures",
  "fallbacks",
  "quotaWaits",
  "inputTokens",
  "outputTokens",
  "costUsd",
] as const;

export function addUsageCommand(program: Command): void {
  program
    .command("usage")
    .description("print totals of requests, tokens and cost")
    .option("--by <list>", "group by any of day, user and model", "day,user,model")
    .option("--from <YYYY-MM-DD>", "the first day, in UTC")
    .option("--to <YYYY-MM-DD>", "the last day, in UTC")
    .action(async (query: { by: string; from?: string; to?: string }) => {
      const totals = api().list("/v1/admin/usage", { query: { ...query, limit: 1000 } });
      // The heading waits for the first answer, which may be a refusal.
      let next = await totals.next();
      if (!globalOptions.json) printRow(...columns);
      for (; !next.done; next = await totals.next()) {
        const total = next.value;
        print(total, ...columns.map((column) => total[column] ?? "*"));
      }
    });
}
