// OpenAI's shape, so that its clients work.
import { z } from "zod";
import { modelRef } from "./config.ts";

const text = z.string().min(1).max(100_000);

export const embeddingsBody = z.strictObject({
  model: modelRef,
  input: z.union([text, z.array(text).min(1).max(96)], { error: "Expected a text, or up to 96 of them" }),
  dimensions: z.int().min(1).max(16_384).optional(),
  encoding_format: z.enum(["float", "base64"]).default("float"),
  user: z.string().optional().describe("Ignored."),
});

export const embeddings = z.object({
  object: z.literal("list"),
  model: z.string(),
  data: z.array(
    z.object({ object: z.literal("embedding"), index: z.int(), embedding: z.union([z.array(z.number()), z.string()]) }),
  ),
  usage: z
    .object({ prompt_tokens: z.int(), total_tokens: z.int() })
    .describe("Estimated when the provider gives none."),
});
