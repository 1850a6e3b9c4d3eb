import { z } from "zod";
import { modelRef } from "./fields.ts";

export const memory = z
  .strictObject({
    /** With one, search is by meaning as well as by words. It needs pgvector. */
    embeddingModel: modelRef.optional(),
    /** The cosine below which a vector is no match. Models differ in what they give unrelated texts. */
    minSimilarity: z.number().min(-1).max(1).default(0.3),
  })
  .prefault({});
