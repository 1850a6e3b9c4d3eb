import type { Command } from "commander";
import type { ContextHit, ContextItem } from "../schema/context.ts";
import { listAll, request, requestJson } from "./connect.ts";

/** Stored words are a stranger's, and must not drive the terminal. */
export const printRow = (...cells: (string | number | null)[]): void =>
  console.log(cells.map((cell) => String(cell ?? "").replace(/\p{Cc}+/gu, " ")).join("\t"));

export async function printHits(words: string[], options: Record<string, string>): Promise<void> {
  const query = new URLSearchParams({ ...options, q: words.join(" ") }).toString();
  const { items } = await requestJson<{ items: ContextHit[] }>("GET", `/v1/context/search?${query}`);
  for (const { source, id, title, text } of items) printRow(`${source}:${id}`, title, text);
}

const pathOf = (id: string) => `/v1/memories/${encodeURIComponent(id.replace(/^memory:/, ""))}`;

export function addMemoryCommands(program: Command): void {
  const memory = program.command("memory").description("list, search, add, correct and forget memory items");
  memory
    .command("list", { isDefault: true })
    .description("print each item's id, time and text, newest first")
    .action(async () => {
      for await (const { id, occurredAt, text } of listAll<ContextItem>("/v1/memories"))
        printRow(id, String(occurredAt), text);
    });
  memory
    .command("search <words...>")
    .description("print each hit's reference, title and text, best first")
    .option("--sources <list>", "such as memory,history; all unless given")
    .option("-n, --limit <count>", "the most hits", "10")
    .action(printHits);
  memory
    .command("add <text...>")
    .description("store one item, and print its id")
    .action(async (words: string[]) => {
      const body = { items: [{ text: words.join(" ") }] };
      console.log((await requestJson<{ items: { id: string }[] }>("POST", "/v1/memories", body)).items[0]!.id);
    });
  memory
    .command("correct <id> <text...>")
    .description("replace an item's text")
    .action(async (id: string, words: string[]) => {
      await request("PATCH", pathOf(id), { text: words.join(" ") });
      console.log("Corrected.");
    });
  memory
    .command("forget <id>")
    .description("delete an item")
    .action(async (id: string) => {
      await request("DELETE", pathOf(id));
      console.log("Forgotten.");
    });
}
