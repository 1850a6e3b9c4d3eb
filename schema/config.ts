import { z } from "zod";
import { adaptive } from "./config/adaptive.ts";
import { mixtureOf } from "./config/mixtures.ts";
import { automations, delivery } from "./config/automations.ts";
import { batchLimits } from "./config/batches.ts";
import { channels } from "./config/channels/index.ts";
import { checkpoints } from "./config/checkpoints.ts";
import { context } from "./config/context.ts";
import { cors } from "./config/cors.ts";
import { sandboxConfig } from "./config/sandbox.ts";
import { agentPermissions, permissions, toolPermissions } from "./config/permissions.ts";
import { profileName, profiles } from "./config/profiles.ts";
import { agentModelSettings, budgets, modelLimits } from "./config/model-policy.ts";
import { agentLearning, learning } from "./config/learning.ts";
import { mcpServers } from "./config/mcp.ts";
import { mediaOf } from "./config/media.ts";
import { retention } from "./config/retention.ts";
import { memoryOf } from "./config/memory.ts";
import { runtimeName, runtimes } from "./config/runtimes.ts";
import { skills } from "./config/skills.ts";
import { toolCatalog } from "./config/tool-catalog.ts";
import { web } from "./config/web.ts";
import { provider } from "./config/providers.ts";
import { duration } from "./duration.ts";

export type { ModelConfig, ProviderConfig } from "./config/providers.ts";

/** What a tool's `execute` gets beside its input. Nothing here comes from the model. */
export interface ToolContext {
  /** The same on every run of one call. Pass it to the service that the tool changes. */
  idempotencyKey: string;
  /** Aborted when the turn is cancelled or the tool's timeout passes. */
  signal: AbortSignal;
  userId: string;
  sessionId: string;
  turnId: string;
  /** The session's trusted JSON, which only an admin can set. */
  context: Record<string, unknown>;
}

const name = z.string().regex(/^[a-zA-Z_][\w-]{0,63}$/, "Use up to 64 letters, digits, _ or -, and no digit first");
export { name as toolName };
const count = z.int().positive();

export const modelRef = z
  .string()
  .max(256)
  .regex(/^[^/]+\/.+$/, 'Expected "provider/model"');

export const risk = z.enum(["read", "write", "dangerous"]);
export type Risk = z.infer<typeof risk>;

const agent = z.strictObject({
  description: z.string().optional(),
  instructions: z.string().optional(),
  model: modelRef.optional(),
  fallbacks: z.array(modelRef).optional(),
  ...agentModelSettings,
  tools: z.array(z.string()).optional(),
  runtime: runtimeName.optional(),
  profile: profileName.optional(),
  ...agentPermissions,
  ...agentLearning,
});
export type AgentConfig = z.output<typeof agent>;

/** A zod schema or a JSON Schema, as the JSON Schema that a model is shown. */
export function toJsonSchema(schema: z.ZodType | Record<string, unknown>): Record<string, unknown> {
  const { $schema: _, ...rest } =
    schema instanceof z.ZodType ? z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) : schema;
  return rest;
}

const toolInputSchema = z
  .custom<z.ZodType | Record<string, unknown>>(
    (value) => typeof value === "object" && value !== null,
    "Expected a zod schema or a JSON Schema object",
  )
  .transform(toJsonSchema)
  .refine((schema) => schema.type === "object", 'A tool\'s input must be an object: z.object() or type: "object"');

const tool = z
  .strictObject({
    description: z.string(),
    input: toolInputSchema.prefault({ type: "object", properties: {} }),
    risk: risk.default("dangerous"),
    ...toolPermissions,
    idempotent: z.boolean().default(false),
    timeout: duration.refine((ms) => ms > 0 && ms <= 86_400_000, "Must be above 0 and at most 24h").prefault("5m"),
    execute: z.custom<(input: never, context: ToolContext) => unknown>(
      (value) => typeof value === "function",
      "Expected a function",
    ),
  })
  // Functions stay in the threads that run them.
  .transform(({ execute: _, ...described }) => described);
export type ToolInput = z.input<typeof tool>;

const limits = z.strictObject({
  maxSteps: count.default(50),
  maxRepeatedSteps: count.default(3),
  maxToolOutputChars: z.int().min(1000).default(30_000),
  maxQueuedMessages: count.default(100),
  maxBodyBytes: count.default(16 * 1024 * 1024),
  requestsPerMinute: count.default(12_000),
  ...modelLimits,
  ...batchLimits,
  approvalTimeout: duration.prefault("1d"),
  eventRetention: duration.prefault("30d"),
});
export type Limits = z.output<typeof limits>;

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
  mixtures: z.record(name, mixtureOf(modelRef)).default({}),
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
  memory: memoryOf(modelRef),
  learning,
  media: mediaOf(modelRef),
  budgets,
  automations,
  delivery,
  channels,
  retention,
  cors,
  limits: limits.prefault({}),
});

export type ConfigInput = z.input<typeof configSchema>;
export type Config = z.output<typeof configSchema>;
