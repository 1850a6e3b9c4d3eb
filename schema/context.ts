import { z } from "zod";
import { id, jsonObject, time } from "./common.ts";

export const source = z.enum([
  "memory",
  "history",
  "learning",
  "wiki",
  "knowledge_claim",
  "knowledge_entity",
  "document",
]);
export type Source = z.infer<typeof source>;

export const contextItem = z
  .object({
    id,
    source,
    title: z.string().nullable(),
    text: z.string(),
    metadata: jsonObject,
    occurredAt: time,
    expiresAt: time.nullable(),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: "ContextItem" });
export type ContextItem = z.infer<typeof contextItem>;

export const contextHit = contextItem
  .extend({ score: z.number().describe("Orders the hits of one search, and means nothing across searches.") })
  .meta({ id: "ContextHit" });
export type ContextHit = z.infer<typeof contextHit>;

/** How a model names an item. */
export const referenceTo = (item: Pick<ContextItem, "source" | "id">): string => `${item.source}:${item.id}`;
