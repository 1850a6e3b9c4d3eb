import { z } from "zod";
import { durationUpTo, risk } from "./fields.ts";
import { toolPermissions } from "./permissions.ts";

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

export const tool = z
  .strictObject({
    description: z.string(),
    input: toolInputSchema.prefault({ type: "object", properties: {} }),
    risk: risk.default("dangerous"),
    ...toolPermissions,
    idempotent: z.boolean().default(false),
    timeout: durationUpTo("24h").prefault("5m"),
    execute: z.custom<(input: never, context: ToolContext) => unknown>(
      (value) => typeof value === "function",
      "Expected a function",
    ),
  })
  // Functions stay in the threads that run them.
  .transform(({ execute: _, ...described }) => described);
export type ToolInput = z.input<typeof tool>;
