import { z } from "zod";
import { time } from "./common.ts";
import { risk } from "./config.ts";

export const mcpServer = z
  .object({
    name: z.string(),
    type: z.enum(["stdio", "http", "sse"]),
    trusted: z.boolean(),
    status: z
      .enum(["connecting", "connected", "failed", "unknown"])
      .describe("`unknown` when no worker has reported in the last two minutes."),
    error: z.string().nullable(),
    protocolVersion: z.string().nullable(),
    checkedAt: time.nullable(),
    tools: z
      .array(z.object({ name: z.string(), description: z.string(), risk, idempotent: z.boolean() }))
      .describe("As the server last listed them."),
  })
  .meta({ id: "McpServer" });
export type McpServer = z.infer<typeof mcpServer>;
