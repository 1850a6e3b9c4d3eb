import type { Command } from "commander";
import type { Wire } from "../api/client/index.ts";
import type { Learning } from "../schema/learning.ts";
import { api, byId, type Unchecked } from "./connect.ts";
import { newest, print, printDownload } from "./output.ts";

function printItem(item: Wire<Learning>): void {
  const quotes = item.evidence.map(({ quote }) => JSON.stringify(quote));
  print(item, item.id, item.status, item.kind, item.reason, JSON.stringify(item.text), ...quotes);
}

export function addLearningCommands(program: Command): void {
  const learning = program.command("learning").description("review, correct and forget what was learned");
  learning
    .command("list", { isDefault: true })
    .description("print each item's id, status, kind, reason, text and evidence")
    .option("--status <status>", "pending, active, rejected, superseded or expired")
    .action(async ({ status }: { status?: Unchecked }) => {
      for await (const item of newest(api().list("/v1/learnings", { query: { status } }))) printItem(item);
    });
  for (const decision of ["approve", "reject"] as const) {
    learning
      .command(`${decision} <id> [reason]`)
      .description(`${decision} an item`)
      .action(async (id: string, reason?: string) =>
        printItem(await api().post("/v1/learnings/{id}/review", { ...byId(id), body: { decision, reason } })),
      );
  }
  learning
    .command("add <text...>")
    .description("state a fact")
    .action(async (words: string[]) =>
      printItem(await api().post("/v1/learnings", { body: { text: words.join(" ") } })),
    );
  learning
    .command("correct <id> <text...>")
    .description("change an item's text")
    .action(async (id: string, words: string[]) =>
      printItem(await api().patch("/v1/learnings/{id}", { ...byId(id), body: { text: words.join(" ") } })),
    );
  learning
    .command("forget <id>")
    .description("delete an item, and do not learn it again from the same evidence")
    .action(async (id: string) => {
      await api().delete("/v1/learnings/{id}", byId(id));
      print({ deleted: id }, "Forgotten.");
    });
  learning
    .command("export")
    .description("print all that is remembered of you, as JSON")
    .action(async () => printDownload(await api().request("get", "/v1/memory-export")));
}
