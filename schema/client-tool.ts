import { z } from "zod";
import { jsonObject } from "./common.ts";
import { risk, toolName } from "./config.ts";

const clientTool = z.strictObject({
  name: toolName,
  description: z.string().default(""),
  input: jsonObject
    .refine(({ type }) => type === "object", 'Expected a JSON Schema with type: "object"')
    .default({ type: "object", properties: {} }),
  risk: risk.default("dangerous").describe("Only `read` tools are offered in explore mode and in plan mode."),
});
export type ClientTool = z.output<typeof clientTool>;

export const clientTools = z
  .array(clientTool)
  .max(128)
  .refine((tools) => new Set(tools.map(({ name }) => name)).size === tools.length, "Each name must be used once")
  .refine((tools) => JSON.stringify(tools).length <= 262_144, "Must be at most 262,144 characters of JSON")
  .describe("Tools that the caller runs, for this message's turn.");
