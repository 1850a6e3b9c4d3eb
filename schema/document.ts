import { z } from "zod";
import { id, time } from "./common.ts";

export const collectionName = z.string().regex(/^\w[\w-]{0,63}$/, "Use up to 64 letters, digits, _ or -");
export const documentName = z.string().regex(/^\P{Cc}{1,255}$/u, "Use 1 to 255 characters on one line");

export const collectionFields = z.strictObject({
  description: z.string().max(1000).nullable().optional(),
  agents: z.array(z.string().max(64)).max(100).describe("The agents that search it, for every user."),
});
export type CollectionFields = z.output<typeof collectionFields>;

export const collection = z
  .object({
    id,
    name: z.string(),
    description: z.string().nullable(),
    agents: z.array(z.string()),
    documents: z.int(),
    createdAt: time,
  })
  .meta({ id: "Collection" });
export type Collection = z.infer<typeof collection>;

export const sharedDocument = z
  .object({ id, name: z.string(), size: z.int().describe("Bytes, as uploaded."), passages: z.int(), updatedAt: time })
  .meta({ id: "SharedDocument" });
export type SharedDocument = z.infer<typeof sharedDocument>;
