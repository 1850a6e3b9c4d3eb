import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { visibleText } from "../schema/visible-text.ts";
import type { WikiPage, WikiRevision } from "../schema/wiki.ts";
import { listAll, request, requestJson } from "./connect.ts";

const pathOf = (slug: string) => `/v1/wiki/${encodeURIComponent(slug)}`;
const printRow = (...cells: unknown[]) => console.log(visibleText(cells.join("\t")));

export function addWikiCommands(program: Command): void {
  const wiki = program.command("wiki").description("read and write wiki pages");
  wiki
    .command("list", { isDefault: true })
    .description("print each page's slug, revision and title")
    .action(async () => {
      for await (const { slug, revision, title } of listAll<WikiPage>("/v1/wiki")) printRow(slug, revision, title);
    });
  wiki
    .command("show <slug> [revision]")
    .description("print a page")
    .action(async (slug: string, revision?: string) => {
      const path = pathOf(slug) + (revision ? `/revisions/${encodeURIComponent(revision)}` : "");
      const { body } = await requestJson<WikiPage>("GET", path);
      process.stdout.write(process.stdout.isTTY ? `${visibleText(body)}\n` : body);
    });
  wiki
    .command("write <slug>")
    .description("create or revise a page from standard input")
    .option("-t, --title <title>")
    .action(async (slug: string, { title }: { title?: string }) => {
      const change = { title, body: await text(process.stdin) };
      const pages = await Array.fromAsync(listAll<WikiPage>("/v1/wiki"));
      const { revision } = await (pages.some((page) => page.slug === slug.toLowerCase())
        ? requestJson<WikiPage>("PUT", pathOf(slug), change)
        : requestJson<WikiPage>("POST", "/v1/wiki", { slug, ...change }));
      console.log(`Saved as revision ${revision}.`);
    });
  wiki
    .command("history <slug>")
    .description("print each revision's number, time and writer")
    .action(async (slug: string) => {
      for await (const { revision, createdAt, userId, turnId } of listAll<WikiRevision>(`${pathOf(slug)}/revisions`)) {
        printRow(revision, createdAt, turnId ? `the agent, for ${userId}` : userId);
      }
    });
  wiki
    .command("delete <slug>")
    .description("delete a page and its revisions")
    .action(async (slug: string) => {
      await request("DELETE", pathOf(slug));
      console.log(`Deleted ${slug}.`);
    });
}
