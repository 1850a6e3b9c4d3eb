import { z } from "zod";
import { id, time } from "./common.ts";

const at = z.enum(["start", "end"]).describe("`start` is just before the turn's message, and `end` after its answer.");
export type Point = { turnId: string; at: z.infer<typeof at> };

export const rewindBody = z.strictObject({
  turnId: id,
  at: at.default("start"),
  files: z.boolean().default(true).describe("Also take back what the session has done to files since then."),
});

export const forkBody = z
  .strictObject({
    turnId: id.optional().describe("Without it, the latest turn that has ended."),
    at: at.default("end"),
    title: z.string().max(500).optional(),
  })
  .refine((body) => body.turnId || body.at === "end", { path: ["turnId"], error: 'Required when `at` is "start"' });

const skipReason = z.enum(["changed_by_others", "not_kept", "failed"]);
export type SkipReason = z.infer<typeof skipReason>;

export const rewound = z
  .object({
    headId: id.nullable().describe("The last message of the conversation now."),
    restored: z.array(z.string()).describe("The paths that were put back or removed."),
    skipped: z
      .array(z.object({ path: z.string(), reason: skipReason }))
      .describe("The paths that are not as they were."),
  })
  .meta({ id: "Rewound" });
export type Rewound = z.infer<typeof rewound>;

export const checkpoint = z
  .object({
    turnId: id,
    text: z.string().describe("The first 200 characters of the turn's message."),
    current: z.boolean().describe("False when a rewind has taken the turn out of the conversation."),
    files: z.array(z.string()).describe("The first 100 paths that the turn changed."),
    fileCount: z.int(),
    createdAt: time,
  })
  .meta({ id: "Checkpoint" });
export type Checkpoint = z.infer<typeof checkpoint>;

/**
 * What is at a path: a file's mode and content, a link's target, or a folder's mode. `unkept` is a file whose content
 * was not stored, `unseen` is anything that was not looked into, and null is nothing.
 */
export type Version =
  | `file:${string}:${string}`
  | `link::${string}`
  | `folder:${string}`
  | `unkept:${string}`
  | "unseen"
  | null;

/** A path has one character for each of its bytes, so that names which are not UTF-8 survive. */
export type FileChange = [path: string, before: Version, after: Version];

export const pathBytes = (path: string): string => Buffer.from(path).toString("latin1");
export const pathText = (path: string): string => Buffer.from(path, "latin1").toString();
