import type { z } from "zod";
import type { Backend } from "../../../infra/backend.ts";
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
  /** Runs on the worker's event loop, so it must not block. */
  execute(input: z.output<Input>, context: ToolContext, backend: Backend): unknown;
}

export function defineBuiltIn<Input extends z.ZodType>(definition: Definition<Input>): Tool {
  const { name, description, input, risk, idempotent = false, timeoutMs = 60_000 } = definition;
  const { approver, category, subjects, needsApproval } = definition;
  return {
    name,
    description,
    inputSchema: toJsonSchema(input),
    risk,
    idempotent,
    timeoutMs,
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
      return { status: "ok", output: asOutput(await definition.execute(parsed.data, context, backend)) };
    },
  };
}
