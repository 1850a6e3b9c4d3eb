import type { z } from "zod";
import type { Backend } from "../../infra/backend.ts";
import { withoutReasoning } from "../output/normaliser.ts";
import { repairJson } from "../output/repair-json.ts";
import { askModel, type Question } from "../routing/ask-model.ts";

/** Models put a fence or a sentence around their JSON. Throws unless the answer has the shape. */
export async function askJson<Schema extends z.ZodType>(
  backend: Backend,
  { system, data, ...question }: Omit<Question, "request"> & { system: string; data: object },
  schema: Schema,
): Promise<z.output<Schema>> {
  const { text } = await askModel(backend, {
    ...question,
    request: { system, messages: [{ role: "user", parts: [{ type: "text", text: JSON.stringify(data) }] }] },
  });
  const answer = withoutReasoning(text, { json: true });
  return schema.parse(repairJson(answer.slice(answer.indexOf("{")).trim(), { mayClose: false }));
}
