import type { IncomingMessage } from "node:http";
import type { z } from "zod";
import { readUpTo } from "../infra/net/read-body.ts";
import { cleanJson } from "../schema/clean.ts";
import { describeIssues, Refusal } from "../schema/refusal.ts";

/** Reads a request's body, and stops as soon as it is known to be too large. */
export async function readBody(incoming: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const tooLarge = () =>
    new Refusal(413, "too_large", `The body may be at most ${maxBytes} bytes (limits.maxBodyBytes).`);
  if (Number(incoming.headers["content-length"]) > maxBytes) throw tooLarge();
  const { bytes, cut } = await readUpTo(incoming.iterator({ destroyOnReturn: false }), maxBytes);
  if (cut) throw tooLarge();
  return bytes;
}

/** Each wrong value costs the validator far more memory than it has bytes. */
const maxValues = 500_000;

function refuseTooMany(json: unknown): unknown {
  const values = [json];
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    for (const inner of Array.isArray(value) ? value : Object.values(value)) {
      if (values.push(inner) > maxValues)
        throw new Refusal(413, "too_large", `The body may hold at most ${maxValues} values.`);
    }
  }
  return json;
}

/** An empty body counts as an empty object. */
export function parseJson(bytes: Buffer): unknown {
  try {
    return cleanJson(refuseTooMany(JSON.parse(new TextDecoder().decode(bytes).trim() || "{}")));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const code = error instanceof RangeError ? "too_deep" : "invalid_json";
    throw new Refusal(400, code, `The body is not acceptable JSON: ${(error as Error).message}`);
  }
}

export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  let problems: string;
  try {
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    problems = describeIssues(parsed.error.issues);
  } catch (error) {
    // Zod passes a list's issues as arguments, and 100,000 of them overflow the stack.
    if (!(error instanceof RangeError)) throw error;
    problems = "Too many values are wrong to list them.";
  }
  throw new Refusal(400, "invalid_request", problems.slice(0, 10_000));
}

/** An id of the wrong form names nothing, like any other wrong id. */
export function validatePath(schema: z.ZodObject, params: Record<string, string>): unknown {
  const parsed = schema.safeParse(cleanJson(params));
  if (parsed.success) return parsed.data;
  throw new Refusal(404, "not_found", `The path names nothing. ${describeIssues(parsed.error.issues)}`);
}
