import { z } from "zod";
import { id, time } from "./common.ts";

export const workspace = z
  .object({
    id,
    userId: z.string(),
    name: z.string(),
    folder: z.string().nullable().describe("The existing folder that it is bound to."),
    createdAt: time,
  })
  .meta({ id: "Workspace" });
export type WorkspaceRecord = z.infer<typeof workspace>;

export const workspacePath = z.string().min(1).max(4096);

export const workspaceChoice = z
  .union(
    [
      z.string().regex(/^\w[\w.-]{0,63}$/, "Use up to 64 letters, digits, _ . or -"),
      z.strictObject({ fresh: z.literal(true) }),
      z.strictObject({ folder: workspacePath.startsWith("/", "Expected an absolute path") }),
    ],
    'Expected a name, { "fresh": true } or { "folder": "/path" }',
  )
  .describe("One of the user's workspaces by name, a fresh one or, with the admin key, an existing folder.");
export type WorkspaceChoice = z.infer<typeof workspaceChoice>;

export const fileEntry = z
  .object({ path: z.string(), type: z.enum(["file", "folder", "link", "other"]), size: z.int(), modifiedAt: time })
  .meta({ id: "FileEntry" });
export type FileEntry = z.infer<typeof fileEntry>;
