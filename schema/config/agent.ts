import { z } from "zod";
import { duration } from "../duration.ts";
import { contextMode } from "./context.ts";
import { count, modelRef } from "./fields.ts";
import { permissionMode, rule } from "./permissions.ts";
import { profileName } from "./profiles.ts";
import { reasoningEffort } from "./providers.ts";
import { runtimeName } from "./runtimes.ts";

export const agent = z.strictObject({
  description: z.string().optional(),
  instructions: z.string().optional(),
  model: modelRef.optional(),
  fallbacks: z.array(modelRef).optional(),
  reasoningEffort: reasoningEffort.optional(),
  temperature: z.number().min(0).max(2).optional(),
  maxOutputTokens: count.optional(),
  maxWait: duration.optional(),
  contextMode: contextMode.optional(),
  tools: z.array(z.string()).optional(),
  runtime: runtimeName.optional(),
  profile: profileName.optional(),
  maxPermissionMode: permissionMode.optional(),
  rules: z.array(rule).optional(),
  /** This and `learning` are on unless false. */
  recall: z.boolean().optional(),
  learning: z.boolean().optional(),
});
export type AgentConfig = z.output<typeof agent>;
