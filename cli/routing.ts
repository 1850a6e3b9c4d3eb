import type { Command } from "commander";
import type { Comparison } from "../schema/routing.ts";
import { requestJson } from "./connect.ts";

export function addRoutingCommand(program: Command): void {
  program
    .command("routing")
    .description("compare adaptive routing's advice with what ran")
    .option("--since <duration>", "how far back to look", "1d")
    .action(async ({ since }: { since: string }) => {
      const path = `/v1/admin/routing/report?since=${encodeURIComponent(since)}`;
      const { items } = await requestJson<{ items: Comparison[] }>("GET", path);
      if (items.length > 0) console.table(items);
      else console.log(`No turn was routed in the last ${since}. Is routing.adaptive "shadow" or "apply"?`);
    });
}
