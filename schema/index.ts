import type { z } from "zod";
import type { ConfigInput, ToolContext, ToolInput } from "./config.ts";

export type { ToolContext };

type InputOf<Schema> = Schema extends z.ZodType ? z.output<Schema> : Record<string, unknown>;

/** Adds types to a config and changes nothing. */
export const defineConfig = (config: ConfigInput): ConfigInput => config;

/** Types `execute`'s input from the tool's zod schema and changes nothing. */
export const defineTool = <Schema extends z.ZodType | Record<string, unknown>>(
  tool: Omit<ToolInput, "input" | "execute"> & {
    input?: Schema;
    execute(input: InputOf<Schema>, context: ToolContext): unknown;
  },
): ToolInput => tool;
