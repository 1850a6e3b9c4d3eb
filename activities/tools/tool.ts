import type { Backend } from "../../infra/backend.ts";
import type { CallResult } from "../../infra/stores/tool-calls.ts";
import type { Config, Risk, ToolContext } from "../../schema/config.ts";
import type { ToolTraits } from "../permissions/tool-traits.ts";
import type { ToolSpec } from "../providers/provider.ts";
import type { Family } from "./catalog/family.ts";

export interface Tool extends ToolSpec, ToolTraits {
  /** Without one, the tool is always in view. With one, the model finds it in the catalog. */
  family?: Family;
  /** False hides a tool that this config gives nothing to work with. */
  offered?(this: void, config: Config): boolean;
  risk: Risk;
  idempotent: boolean;
  timeoutMs: number;
  /** Says what is wrong with the input, if anything is. */
  check(input: unknown): Promise<string | undefined>;
  /** Checks the input and runs the tool. A throw becomes an error result. It may ignore its signal. */
  run(input: unknown, context: ToolContext, backend: Backend): Promise<CallResult>;
}

/** How long a tool has to stop after its signal aborts. */
export const stopGraceMs = 1000;

export const invalidInput = (problem: string): CallResult => ({
  status: "error",
  output: `The input is not valid, so the tool did not run. ${problem}`,
});

/** A tool returns text or JSON. */
export const asOutput = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
