import type { z } from "zod";
import type { Backend } from "../../../infra/backend.ts";
import type { CallResult } from "../../../infra/stores/tool-calls.ts";
import { type Risk, type ToolContext, toJsonSchema } from "../../../schema/config.ts";
import { describeIssues } from "../../../schema/refusal.ts";
import type { ToolTraits } from "../../permissions/tool-traits.ts";
import { asOutput, invalidInput, type Tool } from "../tool.ts";

interface Definition<Input extends z.ZodType> extends ToolTraits<z.output<Input>> {
  name: string;
  description: string;
  input: Input;
  risk: Risk;
  idempotent?: boolean;
  timeoutMs?: number;
  offered?: Tool["offered"];
  /** Runs on the worker's event loop, so it must not block. */
  execute(input: z.output<Input>, context: ToolContext, backend: Backend): unknown;
}

/** What `execute` returns to set the result's status or add files to it. */
export class WholeResult {
  readonly result: CallResult;

  constructor(result: CallResult) {
    this.result = result;
  }
}

// Some tools are made anew for each step.
const described = new WeakMap<z.ZodType, Record<string, unknown>>();

export function defineBuiltIn<Input extends z.ZodType>(definition: Definition<Input>): Tool {
  const { name, description, input, risk, idempotent = false, timeoutMs = 60_000 } = definition;
  const { approver, category, subjects, needsApproval } = definition;
  if (!described.has(input)) described.set(input, toJsonSchema(input));
  return {
    name,
    description,
    inputSchema: described.get(input)!,
    risk,
    idempotent,
    timeoutMs,
    offered: definition.offered,
    approver,
    category,
    subjects: subjects && ((value) => subjects(input.parse(value))),
    needsApproval: needsApproval && ((value, ...rest) => needsApproval(input.parse(value), ...rest)),
    async check(value) {
      const { error } = input.safeParse(value);
      return error && describeIssues(error.issues);
    },
    async run(value, context, backend) {
      const parsed = input.safeParse(value);
      if (!parsed.success) return invalidInput(describeIssues(parsed.error.issues));
      const returned = await definition.execute(parsed.data, context, backend);
      return returned instanceof WholeResult ? returned.result : { status: "ok", output: asOutput(returned) };
    },
  };
}
