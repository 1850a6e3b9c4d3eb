import { z } from "zod";
import { id, jsonObject, storableTime, time, wholeNumber } from "./common.ts";
import { source } from "./context.ts";

export const memoryText = z.string().max(32_000).regex(/\S/, "Must not be empty");
const instant = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], "Expected a time such as 2030-01-31T09:00:00Z, or a date")
  .transform((text) => new Date(text))
  .pipe(storableTime);
const metadata = jsonObject.refine(
  (value) => JSON.stringify(value).length <= 8000,
  "Use at most 8,000 characters of JSON",
);

export const newMemory = z.strictObject({
  text: memoryText,
  occurredAt: instant
    .optional()
    .describe("Items stored in a row with times close together are read as a conversation."),
  expiresAt: instant.nullable().optional(),
  metadata: metadata.optional(),
});
export type NewMemory = z.output<typeof newMemory>;

export const roomId = id.optional().describe("The room's memory, in place of the user's own.");
export const newMemories = z.strictObject({
  items: z.array(newMemory).min(1).max(10_000),
  roomId,
});

export const searchQuery = z.object({
  q: z.string().max(4000).regex(/\S/, "Must not be empty"),
  limit: wholeNumber("Expected a whole number").pipe(z.int().min(1).max(1000)).default(10),
  sessionId: id
    .optional()
    .describe("Search what this session sees: its workspace, its room and its agent's documents."),
});

export const sourceList = z
  .string()
  .transform((list) => list.split(","))
  .pipe(z.array(source))
  .describe(`Some of ${source.options.join(", ")}, with commas between them.`);

export const reference = z
  .string()
  .max(300)
  .regex(
    new RegExp(`^(${source.options.join("|")}):.`),
    "Expected a source, a colon and an id, as a search gives them",
  );

export const historyHit = z
  .object({
    sessionId: id,
    title: z.string().nullable().describe("The session's."),
    messageId: id,
    text: z.string().describe("The passage that matched, after its author and a colon."),
    occurredAt: time,
    score: z.number(),
  })
  .meta({ id: "HistoryHit" });
export type HistoryHit = z.infer<typeof historyHit>;
