import { glob, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Command } from "commander";
import { SetupError } from "../infra/settings.ts";
import type { SharedDocument } from "../schema/document.ts";
import { api } from "./connect.ts";
import { isUnreachable, UsageError } from "./exit-codes.ts";
import { printHits } from "./memory.ts";
import { inert, print, printEach } from "./output.ts";

const collectionPath = "/v1/collections/{collection}";
const documentPath = "/v1/collections/{collection}/documents/{name}";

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
  const known = await Array.fromAsync(api().list("/v1/collections"));
  if (agents !== undefined) {
    const body = { agents: agents.split(",").filter(Boolean) };
    await api().put(collectionPath, { params: { collection }, body });
  } else if (!known.some(({ name }) => name === collection)) {
    throw new SetupError(
      `There is no collection "${collection}" yet. Say who may search it, such as with --agents main.`,
    );
  }
  for (const [name, file] of files) {
    try {
      const upload = { params: { collection, name }, body: await readFile(file) };
      const document = (await (await api().request("put", documentPath, upload)).json()) as SharedDocument;
      const { passages } = document;
      print(document, name, `${passages} ${passages === 1 ? "passage" : "passages"}`);
    } catch (error) {
      if (isUnreachable(error)) throw error;
      console.error(inert((error as Error).message));
      process.exitCode = 1;
    }
  }
}

export function addDocumentCommands(program: Command): void {
  const documents = program.command("documents").description("manage the documents that agents search and cite");
  documents
    .command("list [collection]", { isDefault: true })
    .description("print a collection's documents or, without one, the collections and their agents")
    .action(async (collection?: string) => {
      if (!collection)
        return printEach(api().list("/v1/collections"), (each) => [each.name, each.documents, each.agents.join(",")]);
      const listed = api().list(`${collectionPath}/documents`, { params: { collection } });
      await printEach(listed, ({ name, size, passages }) => [name, size, passages]);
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
      if (all === (name !== undefined)) throw new UsageError("Name a document, or pass --all.");
      if (name === undefined) await api().delete(collectionPath, { params: { collection } });
      else await api().delete(documentPath, { params: { collection, name } });
      print({ deleted: name ?? collection }, "Removed.");
    });
}
