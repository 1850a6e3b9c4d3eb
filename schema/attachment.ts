import { z } from "zod";
import { id } from "./common.ts";
import type { FileUpload } from "./file.ts";

/** What the user is looking at. It is stored as a file, so nothing in it passes for the user's own words. */
export const pageContext = z
  .strictObject({
    type: z.literal("page"),
    url: z.string().max(2000).optional(),
    title: z.string().max(500).optional(),
    selection: z.string().max(100_000).optional(),
    text: z.string().max(400_000).optional(),
  })
  .refine(({ url, title, selection, text }) => url || title || selection || text, "A page needs at least one field")
  .transform(({ type: _, ...page }): FileUpload => {
    const lines = Object.entries(page).map(([field, value]) => `${field}: ${value}`);
    return {
      type: "file",
      mediaType: "text/plain",
      name: "The page that the user has open",
      data: Buffer.from(lines.join("\n")),
    };
  });

export const documentReference = z.strictObject({
  type: z.literal("document"),
  id: id.describe("A shared document that the agent may read, or a blob in a session of yours."),
  name: z.string().max(255).optional().describe("For the copy. A blob has no name of its own."),
});
export type DocumentReference = z.infer<typeof documentReference>;
