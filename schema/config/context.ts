import { z } from "zod";

/** An agent's or a model's. Where both have one, the smaller applies. */
export const contextMode = z.enum(["full", "light", "minimal"]);
export type ContextMode = z.infer<typeof contextMode>;

export const context = z
  .strictObject({
    caching: z.boolean().default(true),
    compaction: z.boolean().default(true),
    /** The share of the room for the conversation at which it is compacted. */
    compactAt: z.number().min(0.4).max(1).default(0.8),
    /** Compacts a conversation of this many tokens, however large the window is. */
    compactAtTokens: z.int().min(2000).optional(),
  })
  .prefault({});
