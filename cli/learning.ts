import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import type { Learning } from "../schema/learning.ts";
import { visibleText } from "../schema/visible-text.ts";
import { listAll, request, requestJson } from "./connect.ts";

const pathOf = (id: string) => `/v1/learnings/${encodeURIComponent(id)}`;

/** A model wrote the text, and it must not drive the terminal. */
function print({ id, status, kind, reason, text, evidence }: Learning): void {
  const quotes = evidence.map(({ quote }) => JSON.stringify(quote));
  console.log(visibleText([id, status, kind, reason ?? "", JSON.stringify(text), ...quotes].join("\t")));
}

export function addLearningCommands(program: Command): void {
  const learning = program.command("learning").description("review, correct, export and forget what has been learned");
  learning
    .command("list", { isDefault: true })
    .description("print each item's id, status, kind, reason, text and evidence")
    .option("--status <status>", "pending, active, rejected, superseded or expired")
    .action(async ({ status }: { status?: string }) => {
      const query = status ? `?status=${encodeURIComponent(status)}` : "";
      for await (const item of listAll<Learning>(`/v1/learnings${query}`)) print(item);
    });
  for (const decision of ["approve", "reject"]) {
    learning
      .command(`${decision} <id> [reason]`)
      .description(`${decision} an item`)
      .action(async (id: string, reason?: string) =>
        print(await requestJson("POST", `${pathOf(id)}/review`, { decision, reason })),
      );
  }
  learning
    .command("add <text...>")
    .description("state a fact")
    .action(async (words: string[]) => print(await requestJson("POST", "/v1/learnings", { text: words.join(" ") })));
  learning
    .command("correct <id> <text...>")
    .description("change an item's text")
    .action(async (id: string, words: string[]) =>
      print(await requestJson("PATCH", pathOf(id), { text: words.join(" ") })),
    );
  learning
    .command("forget <id>")
    .description("delete an item, and do not learn it again from the same evidence")
    .action(async (id: string) => {
      await request("DELETE", pathOf(id));
      console.log("Forgotten.");
    });
  learning
    .command("export")
    .description("print all that is remembered of you, as JSON")
    .action(async () => pipeline(Readable.from((await request("GET", "/v1/memory-export")).body!), process.stdout));
}
