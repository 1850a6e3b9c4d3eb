import type { Command } from "commander";
import { api, byId } from "./connect.ts";
import { newest, print, printEach } from "./output.ts";

export async function printHits(words: string[], options: { limit: string; sources?: string }): Promise<void> {
  const { items } = await api().get("/v1/context/search", { query: { ...options, q: words.join(" ") } });
  await printEach(items, ({ source, id, title, text }) => [`${source}:${id}`, title, text]);
}

const byReference = (reference: string) => byId(reference.replace(/^memory:/, ""));

export function addMemoryCommands(program: Command): void {
  const memory = program.command("memory").description("search and change memory items");
  memory
    .command("list", { isDefault: true })
    .description("print each item's id, time and text, newest first")
    .action(() => printEach(newest(api().list("/v1/memories")), ({ id, occurredAt, text }) => [id, occurredAt, text]));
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
      await printEach((await api().post("/v1/memories", { body })).items, ({ id }) => [id]);
    });
  memory
    .command("correct <id> <text...>")
    .description("replace an item's text")
    .action(async (id: string, words: string[]) => {
      const body = { text: words.join(" ") };
      print(await api().patch("/v1/memories/{id}", { ...byReference(id), body }), "Corrected.");
    });
  memory
    .command("forget <id>")
    .description("delete an item")
    .action(async (id: string) => {
      await api().delete("/v1/memories/{id}", byReference(id));
      print({ deleted: id }, "Forgotten.");
    });
}
