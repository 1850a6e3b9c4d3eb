import { glob, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Command } from "commander";
import { SetupError } from "../infra/settings.ts";
import type { Collection, SharedDocument } from "../schema/document.ts";
import { listAll, request, requestJson, Unreachable } from "./connect.ts";
import { printHits, printRow } from "./memory.ts";

const pathOf = (collection: string, name?: string) =>
  `/v1/collections/${encodeURIComponent(collection)}${name === undefined ? "" : `/documents/${encodeURIComponent(name)}`}`;

/** A file goes by its name, and one in a folder by its path from there. */
async function filesAt(path: string): Promise<[name: string, file: string][]> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isDirectory()) return [[basename(path), path]];
  const names = await Array.fromAsync(glob("**/*.{md,markdown,txt,html,htm,pdf}", { cwd: path }));
  if (names.length === 0) throw new SetupError(`${path} holds no Markdown, text, HTML or PDF file.`);
  return names.toSorted().map((name) => [name, join(path, name)]);
}

async function add(collection: string, paths: string[], { agents }: { agents?: string }): Promise<void> {
  const files = (await Promise.all(paths.map(filesAt))).flat();
  const known = await Array.fromAsync(listAll<Collection>("/v1/collections"));
  if (agents !== undefined) await request("PUT", pathOf(collection), { agents: agents.split(",").filter(Boolean) });
  else if (!known.some(({ name }) => name === collection)) {
    throw new SetupError(
      `There is no collection "${collection}" yet. Say who may search it, such as with --agents main.`,
    );
  }
  for (const [name, file] of files) {
    try {
      const { passages } = await requestJson<SharedDocument>("PUT", pathOf(collection, name), await readFile(file));
      printRow(name, `${passages} ${passages === 1 ? "passage" : "passages"}`);
    } catch (error) {
      if (error instanceof Unreachable) throw error;
      console.error((error as Error).message);
      process.exitCode = 1;
    }
  }
}

export function addDocumentCommands(program: Command): void {
  const documents = program.command("documents").description("manage the shared documents that agents search and cite");
  documents
    .command("list [collection]", { isDefault: true })
    .description("print a collection's documents or, without one, the collections and their agents")
    .action(async (collection?: string) => {
      if (collection) {
        for await (const { name, size, passages } of listAll<SharedDocument>(`${pathOf(collection)}/documents`))
          printRow(name, size, passages);
      } else
        for await (const each of listAll<Collection>("/v1/collections"))
          printRow(each.name, each.documents, each.agents.join(","));
    });
  documents
    .command("add <collection> [paths...]")
    .description("upload files and folders, in place of documents of the same names")
    .option("--agents <list>", "the agents that search the collection; needed for a new one")
    .action(add);
  documents
    .command("search <words...>")
    .description("print each passage's reference, citation and text, best first")
    .option("-n, --limit <count>", "the most passages", "10")
    .action((words: string[], { limit }: { limit: string }) => printHits(words, { limit, sources: "document" }));
  documents
    .command("remove <collection> [name]")
    .description("delete a document or, with --all, the collection")
    .option("--all", "delete the whole collection")
    .action(async (collection: string, name: string | undefined, { all = false }: { all?: boolean }) => {
      if (all === (name !== undefined)) throw new SetupError("Name a document, or pass --all.");
      await request("DELETE", pathOf(collection, name));
      console.log("Removed.");
    });
}
