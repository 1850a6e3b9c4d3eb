import { z } from "zod";
import { slug, wikiChange } from "../../schema/wiki.ts";
import { searchOf, viewerOf } from "../memory/tools.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";
import { inFamily } from "../tools/catalog/family.ts";
import { getPage, getRevision, listPages, writePage } from "./pages.ts";

const read = defineBuiltIn({
  name: "wiki_read",
  description: "Reads a wiki page, or an earlier revision of it. Without a slug, lists the pages.",
  input: z.object({ slug: slug.optional(), revision: z.int().positive().optional() }),
  risk: "read",
  async execute(input, context, backend) {
    const { sql } = backend.db;
    const viewer = await viewerOf(context, backend);
    if (!input.slug) {
      return (
        (await listPages(sql, viewer, { limit: 1000 })).items.map((page) => `${page.slug}: ${page.title}`).join("\n") ||
        "There are no pages."
      );
    }
    const page = await getPage(sql, viewer, input.slug);
    const { title, revision, body } = input.revision ? await getRevision(sql, page.id, input.revision) : page;
    return { title, revision, body };
  },
});

const write = defineBuiltIn({
  name: "wiki_write",
  description: "Creates a wiki page, or replaces one that you have read. Earlier revisions are kept.",
  input: z.object({
    ...wikiChange.shape,
    slug,
    baseRevision: wikiChange.shape.baseRevision
      .unwrap()
      .default(0)
      .describe("The revision that you read. 0 for a new page."),
  }),
  risk: "write",
  idempotent: true,
  async execute(input, context, backend) {
    const writer = { ...(await viewerOf(context, backend)), turnId: context.turnId };
    return `Saved as revision ${(await writePage(backend.db, writer, input.slug, input)).revision}.`;
  },
});

export const wikiTools = inFamily({ name: "wiki", summary: "Search, read and write wiki pages" }, [
  searchOf("wiki", "the wiki's pages"),
  read,
  write,
]);
