import { z } from "zod";
import { id, time } from "./common.ts";

export const slug = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,99}$/u,
    "Use up to 100 letters, digits, _ or -, and a letter or digit first",
  )
  .toLowerCase()
  // Not every provider takes Unicode classes in a tool's schema.
  .meta({ pattern: undefined, description: "The page's name, such as release-process." });

export const wikiChange = z.strictObject({
  title: z.string().trim().min(1).max(200).optional().describe("By default it stays, or is the slug."),
  body: z.string().max(100_000).describe("The whole page, in Markdown."),
  baseRevision: z.int().min(0).max(1e9).optional().describe("Refuses the change unless the page is at this revision."),
});
export type WikiChange = z.infer<typeof wikiChange>;

export const wikiPage = z
  .object({
    id,
    roomId: id.nullable(),
    slug: z.string(),
    title: z.string(),
    body: z.string(),
    revision: z.int(),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: "WikiPage" });
export type WikiPage = z.infer<typeof wikiPage>;

export const wikiRevision = z
  .object({
    revision: z.int(),
    userId: z.string(),
    turnId: id.nullable().describe("Set when an agent wrote it."),
    title: z.string(),
    body: z.string(),
    createdAt: time,
  })
  .meta({ id: "WikiRevision" });
export type WikiRevision = z.infer<typeof wikiRevision>;
