import { z } from "zod";
import { userId } from "../../common.ts";
import { count } from "../fields.ts";

/** Platforms' ids are often written as numbers. */
const platformId = z.union([z.string().min(1), z.int().transform(String)]);

/** The settings that every platform's config spreads beside its own. */
export const channelSettings = {
  /** Senders who need no pairing. `"*"` is everyone. */
  allow: z.array(platformId).default([]),
  /** Groups whose every member may talk to the agent there. */
  allowGroups: z.array(platformId).default([]),
  /** Senders who need no pairing and act as these users. Any other sender is a user of their own. */
  users: z.record(z.string(), userId).default({}),
  agent: z.string().optional(),
  model: z.string().optional(),
  transcriptionModel: z.string().optional(),
  stream: z.boolean().default(true),
  maxFileBytes: count.max(50_000_000).default(10_000_000),
};
