import { z } from "zod";
import { id, time } from "./common.ts";

export const maxMediaBytes = 64 * 1024 * 1024;

export const tag = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[^,\r\n]{1,40}$/, "Use 1 to 40 characters, and no comma");
export const tags = z
  .array(tag)
  .max(20)
  .transform((all) => [...new Set(all)]);
export const mediaName = z.string().trim().min(1).max(255);
export const mediaKind = z.enum(["image", "video"]);
export type MediaKind = z.infer<typeof mediaKind>;

export const media = z.object({
  id,
  kind: mediaKind,
  mediaType: z.string(),
  size: z.int().describe("In bytes."),
  name: z.string(),
  prompt: z.string().nullable().describe("Null for an imported file."),
  model: z.string().nullable(),
  tags: z.array(z.string()),
  sessionId: id.nullable(),
  createdAt: time,
});
export type Media = z.infer<typeof media>;

export const mediaFilter = z.object({
  q: z.string().max(200).optional().describe("Words, or parts of words, in the name, prompt or tags"),
  tag: tag.optional(),
  kind: mediaKind.optional(),
});
export type MediaFilter = z.infer<typeof mediaFilter>;

export const mediaOrder = z.strictObject({
  prompt: z.string().max(8000).regex(/\S/, "Must not be empty"),
  references: z.array(id).max(8).optional().describe("Ids of gallery images to edit or to work from"),
  shape: z.enum(["square", "landscape", "portrait"]).optional(),
  seconds: z.int().min(1).max(60).optional().describe("A video's length, 8 unless given"),
});
export type MediaOrder = z.infer<typeof mediaOrder>;

export const newMediaJob = z.strictObject({
  kind: mediaKind.default("image"),
  model: z.string().max(256).optional(),
  items: z.array(mediaOrder).min(1).max(100),
  tags: tags.optional(),
});
export type NewMediaJob = z.infer<typeof newMediaJob>;

const itemStatus = z.enum(["queued", "running", "completed", "failed", "unknown", "cancelled"]);
export type MediaItemStatus = z.infer<typeof itemStatus>;

export const mediaJob = z.object({
  id,
  kind: mediaKind,
  model: z.string(),
  title: z.string().describe("The start of the first prompt."),
  status: z.enum(["running", "completed", "partial", "failed", "cancelled"]),
  counts: z.partialRecord(itemStatus, z.int()),
  costUsd: z.number().nullable(),
  sessionId: id.nullable(),
  createdAt: time,
  endedAt: time.nullable(),
});
export type MediaJob = z.infer<typeof mediaJob>;

export const wholeMediaJob = mediaJob.extend({
  items: z.array(
    z.object({
      id,
      prompt: z.string(),
      status: itemStatus.describe("`unknown`: it was sent and gave no answer, so it may have been paid for."),
      mediaId: id.nullable(),
      error: z.string().nullable(),
    }),
  ),
});
export type WholeMediaJob = z.infer<typeof wholeMediaJob>;
