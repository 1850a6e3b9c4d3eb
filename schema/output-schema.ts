import { z } from "zod";
import { jsonObject } from "./common.ts";

const maxLength = 65_536;

const typeName = z.enum(["object", "array", "string", "number", "integer", "boolean", "null"]);
const size = z.int().nonnegative();

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source, "u"));
  } catch {
    return false;
  }
}

const pattern = z.string().refine(isPattern, "Expected a regular expression");
const keys = <Schema>(names: string[], schema: Schema) => Object.fromEntries(names.map((name) => [name, schema]));

/** The keywords whose misuse would otherwise show only after a model has been paid. Others pass unchecked. */
const subschema: z.ZodType = z.preprocess(
  (value) => (typeof value === "boolean" ? {} : value),
  z.lazy(() => keywords),
);
const oneOrMany = (item: z.ZodType) => z.preprocess((value) => [value].flat(), z.array(item));
const keywords = z
  .looseObject({
    type: oneOrMany(typeName),
    items: oneOrMany(subschema),
    required: z.array(z.string()),
    enum: z.array(z.unknown()).min(1),
    pattern,
    patternProperties: z.record(pattern, subschema),
    $ref: z.string().startsWith("#", "Only references inside the schema are followed"),
    ...keys(["properties", "$defs", "definitions"], z.record(z.string(), subschema)),
    ...keys(["allOf", "anyOf", "oneOf", "prefixItems"], z.array(subschema).min(1)),
    ...keys(["additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"], subschema),
    ...keys(["minimum", "maximum", "multipleOf"], z.number()),
    ...keys(["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"], size),
  })
  .partial();

export const outputSchema = jsonObject
  .refine((schema) => JSON.stringify(schema).length <= maxLength, {
    error: `Must be at most ${maxLength} characters of JSON`,
    abort: true,
  })
  .superRefine((schema, context) => {
    for (const { path, message } of keywords.safeParse(schema).error?.issues ?? []) {
      context.addIssue({ code: "custom", path, message });
    }
  })
  .describe("A JSON Schema. The turn ends with an `output` that it accepts.");
