import { createContext, Script } from "node:vm";
import { cleanJson } from "../../schema/clean.ts";
import { Refusal } from "../../schema/refusal.ts";

type JsonSchema = Record<string, unknown>;

const validationMs = 1000;
const call = new Script("work()");
let context: object | undefined;

/** A caller's schema can hold a pattern or references that take for ever, and only V8 can interrupt those. */
function withDeadline<T>(work: () => T): T {
  context ??= createContext();
  return call.runInContext(Object.assign(context, { work }), { timeout: validationMs }) as T;
}

/** Refuses a schema with a reference that leads nowhere, which `outputSchema`'s own checks cannot see. */
export async function checkReferences(schema: JsonSchema | undefined): Promise<void> {
  if (!schema) return;
  const { dereference, Validator } = await import("@cfworker/json-schema");
  try {
    const known = dereference(structuredClone(schema));
    for (const each of Object.values(known)) {
      if (typeof each === "object" && each.$ref && !(each["__absolute_ref__"]! in known)) {
        throw new Error(`"${each.$ref}" names nothing in the schema.`);
      }
    }
    withDeadline(() => new Validator(structuredClone(schema), "2020-12").validate(null));
  } catch (error) {
    throw new Refusal(400, "invalid_request", `outputSchema: ${(error as Error).message.slice(0, 300)}`);
  }
}

/** Models often put their JSON in a fence, with or without a sentence beside it. */
function parseAnswer(text: string): { json: string; value: unknown } {
  try {
    return { json: text, value: JSON.parse(text) };
  } catch (error) {
    const [, inside, ...rest] = text.split(/^```\w*[ \r]*$/m);
    if (rest.length !== 1) throw error;
    return { json: inside!.trim(), value: JSON.parse(inside!) };
  }
}

/** The JSON text of an answer that the schema accepts, or what is wrong with the answer. */
export async function readStructured(
  text: string,
  schema: JsonSchema,
): Promise<{ json: string } | { problem: string }> {
  const { Validator } = await import("@cfworker/json-schema");
  try {
    const parsed = parseAnswer(text.trim());
    const cleaned = JSON.stringify(cleanJson(parsed.value));
    // The model's own spelling is kept unless it escapes a character that cannot be stored.
    const json = cleaned === JSON.stringify(parsed.value) ? parsed.json : cleaned;
    const validator = new Validator(structuredClone(schema), "2020-12", false);
    const { valid, errors } = withDeadline(() => validator.validate(JSON.parse(cleaned)));
    if (valid) return { json };
    const problems = errors.slice(0, 10).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
    return { problem: problems.join(" ") };
  } catch (error) {
    return { problem: `It could not be read as JSON and checked: ${(error as Error).message}` };
  }
}
