// A step of a turn that must end with a value. Its text is held back until the step is known to stand.
import type { StepWriter } from "../../infra/event-log/delta-writer.ts";
import type { Sql } from "../../infra/postgres/connect.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { lastOutputProblem } from "../../infra/stores/turn-output.ts";
import type { Part } from "../../schema/message.ts";
import { readStructured } from "../output/structured.ts";
import { ModelError } from "../providers/failure.ts";
import type { Answer } from "./answer.ts";
import type { Step } from "./prepare-step.ts";

/** A step that is the last because a limit was reached explains itself in prose, and its turn fails. */
export const schemaOf = ({ state, spent }: Step) => (spent ? null : state.outputSchema);

/** Not every provider can enforce a schema, so the model is always told. */
export function schemaNotes(step: Step): string[] {
  const schema = schemaOf(step);
  const rule =
    "Your final answer to this message must be one JSON value and nothing else. It must match this JSON Schema:";
  return schema ? [`${rule} ${JSON.stringify(schema)}`] : [];
}

/** Why the step's last answer was turned down, if one was. */
export async function corrections(sql: Sql, step: Step): Promise<string[]> {
  const problems = schemaOf(step) ? await patiently(() => lastOutputProblem(sql, step.attempt), step.signal) : [];
  return problems.map(({ error }) => `An earlier answer of yours was turned down. ${error}`);
}

export const withoutText = (writer: StepWriter): Pick<StepWriter, "write"> => ({
  write: (type, text) => (type === "text.delta" ? undefined : writer.write(type, text)),
});

/** Shows the held text, and gives what to store. Throws a ModelError for a final answer that the schema refuses. */
export async function releaseText(
  answer: Answer,
  schema: Record<string, unknown>,
  writer: StepWriter,
): Promise<{ text: string; parts: Part[] }> {
  if (!answer.finish) return { text: "", parts: [] };
  let { text } = answer;
  let parts = answer.parts({ withCalls: true });
  if (answer.calls.length === 0) {
    const wasCut = answer.finish.reason === "length";
    const read = wasCut ? { problem: "It was cut off at the output limit." } : await readStructured(text, schema);
    if ("problem" in read)
      throw new ModelError("invalid_output", `The answer does not match the schema. ${read.problem}`);
    if (read.json !== text) parts = [...parts.filter(({ type }) => type !== "text"), { type: "text", text: read.json }];
    text = read.json;
  }
  // What is written after the close commits with the step, so no later attempt finds a value already shown.
  writer.close();
  writer.write("text.delta", text);
  return { text, parts };
}
