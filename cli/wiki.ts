import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { api, unlessMissing } from "./connect.ts";
import { globalOptions, inert, print, printEach, printJson } from "./output.ts";

const pagePath = "/v1/wiki/{slug}";

export function addWikiCommands(program: Command): void {
  const wiki = program.command("wiki").description("read and write wiki pages");
  wiki
    .command("list", { isDefault: true })
    .description("print each page's slug, revision and title")
    .action(() => printEach(api().list("/v1/wiki"), ({ slug, revision, title }) => [slug, revision, title]));
  wiki
    .command("show <slug> [revision]")
    .description("print a page")
    .action(async (slug: string, revision?: string) => {
      const page = await (revision
        ? api().get(`${pagePath}/revisions/{revision}`, { params: { slug, revision } })
        : api().get(pagePath, { params: { slug } }));
      if (globalOptions.json) printJson(page);
      else process.stdout.write(inert(page.body) + (process.stdout.isTTY ? "\n" : ""));
    });
  wiki
    .command("write <slug>")
    .description("create or revise a page from standard input")
    .option("-t, --title <title>", "the page's title")
    .action(async (slug: string, { title }: { title?: string }) => {
      const change = { title, body: await text(process.stdin) };
      const known = await unlessMissing(api().get(pagePath, { params: { slug } }));
      const saved = await (known
        ? api().put(pagePath, { params: { slug }, body: change })
        : api().post("/v1/wiki", { body: { slug, ...change } }));
      print(saved, `Saved as revision ${saved.revision}.`);
    });
  wiki
    .command("history <slug>")
    .description("print each revision's number, time and writer")
    .action(async (slug: string) => {
      const revisions = api().list(`${pagePath}/revisions`, { params: { slug } });
      await printEach(revisions, ({ revision, createdAt, userId, turnId }) => [
        revision,
        createdAt,
        turnId ? `the agent, for ${userId}` : userId,
      ]);
    });
  wiki
    .command("delete <slug>")
    .description("delete a page and its revisions")
    .action(async (slug: string) => {
      await api().delete(pagePath, { params: { slug } });
      print({ deleted: slug }, `Deleted ${slug}.`);
    });
}
