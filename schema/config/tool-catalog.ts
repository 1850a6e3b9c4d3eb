import { z } from "zod";
import { count } from "./fields.ts";

export const toolCatalog = z
  .strictObject({
    /** How many of the tools that an agent names or the config defines are in view from the start. */
    maxInView: z.int().min(0).default(40),
    /** How many more a session can bring into view. */
    maxExpanded: count.default(60),
  })
  .prefault({});
export type ToolCatalogConfig = z.output<typeof toolCatalog>;
