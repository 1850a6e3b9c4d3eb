import type { Command } from "commander";
import type { UsageTotal } from "../schema/usage.ts";
import { listAll } from "./connect.ts";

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
    .description("print requests, tokens and cost as tab-separated totals")
    .option("--by <list>", "group by any of day, user and model", "day,user,model")
    .option("--from <YYYY-MM-DD>", "the first day, in UTC")
    .option("--to <YYYY-MM-DD>", "the last day, in UTC")
    .action(async (options: Record<string, string>) => {
      const totals = await Array.fromAsync(
        listAll<UsageTotal>(`/v1/admin/usage?${new URLSearchParams(options).toString()}`),
      );
      console.log(columns.join("\t"));
      for (const total of totals) console.log(columns.map((column) => total[column] ?? "*").join("\t"));
    });
}
