import { z } from "zod";
import { httpUrl } from "./fields.ts";

/** From the strictest to the loosest, as are the reviewers. */
export const permissionMode = z.enum(["explore", "normal", "trust"]);
export type PermissionMode = z.infer<typeof permissionMode>;

export const reviewer = z.enum(["user", "auto_review", "full_access"]);
export type Reviewer = z.infer<typeof reviewer>;

const glob = z.string().min(1).max(1000);

export const rule = z
  .strictObject({
    tool: glob.optional(),
    command: glob.optional(),
    path: glob.optional(),
    host: glob.toLowerCase().optional(),
    decision: z.enum(["allow", "ask", "deny"]),
  })
  .refine(
    ({ command, path, host }) => [command, path, host].filter(Boolean).length <= 1,
    "Give at most one of command, path and host",
  );
export type Rule = z.output<typeof rule>;

/** Fields of a tool in the config. */
export const toolPermissions = {
  approver: z.literal("admin").optional(),
  category: z.enum(["credentials", "billing", "outbound"]).optional(),
};

export const permissions = z
  .strictObject({
    rules: z.array(rule).default([]),
    /** By a glob on the name, for the tools that the config does not define. */
    tools: z.record(glob, z.strictObject(toolPermissions)).default({}),
    reviewModel: z.string().optional(),
    /** Where people reach this server, when that is not where API requests arrive. */
    linkBaseUrl: httpUrl.optional(),
  })
  .prefault({});
