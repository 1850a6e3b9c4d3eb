import { z } from "zod";

const catalogue = z.strictObject({
  /** Whatever `git clone` takes. */
  url: z.string().min(1),
  /** A branch or a tag. */
  ref: z.string().min(1).optional(),
});
export type CatalogueConfig = z.output<typeof catalogue>;

export const skills = z
  .strictObject({
    paths: z.array(z.string().min(1)).default([]),
    catalogues: z
      .record(z.string().regex(/^\w[\w-]{0,63}$/, "Use up to 64 letters, digits, _ or -"), catalogue)
      .default({}),
  })
  .prefault({});
