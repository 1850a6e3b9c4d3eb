import { z } from "zod";
import { adaptive } from "./config/adaptive.ts";
import { agent, type AgentConfig } from "./config/agent.ts";
import { automations, delivery } from "./config/automations.ts";
import { budgets } from "./config/budgets.ts";
import { channels } from "./config/channels/index.ts";
import { checkpoints } from "./config/checkpoints.ts";
import { context } from "./config/context.ts";
import { cors } from "./config/cors.ts";
import { modelRef, name } from "./config/fields.ts";
import { learning } from "./config/learning.ts";
import { limits } from "./config/limits.ts";
import { mcpServers } from "./config/mcp.ts";
import { media } from "./config/media.ts";
import { memory } from "./config/memory.ts";
import { mixture } from "./config/mixtures.ts";
import { permissions } from "./config/permissions.ts";
import { profiles } from "./config/profiles.ts";
import { provider } from "./config/providers.ts";
import { retention } from "./config/retention.ts";
import { runtimes } from "./config/runtimes.ts";
import { sandboxConfig } from "./config/sandbox.ts";
import { skills } from "./config/skills.ts";
import { toolCatalog } from "./config/tool-catalog.ts";
import { tool } from "./config/tool.ts";
import { web } from "./config/web.ts";

export type { AgentConfig };
export { modelRef, name as toolName, type Risk, risk } from "./config/fields.ts";
export type { Limits } from "./config/limits.ts";
export type { ModelConfig, ProviderConfig } from "./config/providers.ts";
export { toJsonSchema, type ToolContext, type ToolInput } from "./config/tool.ts";

export const configSchema = z.strictObject({
  providers: z.record(name, provider).default({}),
  routing: z
    .strictObject({
      priority: z.array(modelRef).default([]),
      fallbacks: z.array(modelRef).optional(),
      background: modelRef.optional(),
      adaptive,
    })
    .prefault({}),
  mixtures: z.record(name, mixture).default({}),
  agents: z
    .record(name, agent)
    .default({})
    .transform((agents): Record<string, AgentConfig> => ({ main: {}, ...agents })),
  tools: z.record(name, tool).default({}),
  permissions,
  profiles,
  context,
  toolCatalog,
  web,
  checkpoints,
  sandbox: sandboxConfig,
  runtimes,
  mcpServers,
  skills,
  memory,
  learning,
  media,
  budgets,
  automations,
  delivery,
  channels,
  retention,
  cors,
  limits,
});

export type ConfigInput = z.input<typeof configSchema>;
export type Config = z.output<typeof configSchema>;
