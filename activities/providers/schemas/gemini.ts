import { asPlainObject, describe, flatten, type JsonSchema, mapValues, pick, typesOf } from "./json-schema.ts";

const limits: Record<string, string[]> = {
  string: ["pattern", "minLength", "maxLength"],
  number: ["minimum", "maximum"],
  integer: ["minimum", "maximum"],
  array: ["minItems", "maxItems"],
  object: ["minProperties", "maxProperties"],
};
const unenforced = ["exclusiveMinimum", "exclusiveMaximum", "multipleOf", "uniqueItems"];

function ofType(schema: JsonSchema, type: string): JsonSchema {
  const result: JsonSchema = { type, ...pick(schema, limits[type] ?? []) };
  const words = schema.enum?.filter((value) => typeof value === "string" && value !== "") ?? [];
  if (type === "string" && words.length > 0) result.enum = words;
  if (type === "string" && schema.format === "date-time") result.format = schema.format;
  if (type === "array") result.items = convert(schema.items ?? {});
  if (type === "object" && schema.properties) {
    const { properties, required } = schema;
    result.properties = mapValues(properties, convert);
    if (required) result.required = required.filter((name) => Object.hasOwn(properties, name));
  }
  return result;
}

/** Each of the forms that a value may take, with unions inside unions spread out. */
const formsOf = (schema: JsonSchema): JsonSchema[] =>
  schema.anyOf && !schema.properties
    ? schema.anyOf.flatMap((each) =>
        formsOf({ ...pick(schema, ["type"]), ...each }).map((form) => ({ ...form, ...describe(each, []) })),
      )
    : typesOf(schema).map((type) => ofType(schema, type));

function convert(schema: JsonSchema): JsonSchema {
  const forms = formsOf(schema);
  const real = forms.filter(({ type }) => type !== "null");
  const unsaid = [
    ...(schema.format === "date-time" ? [] : ["format"]),
    ...(schema.enum?.every((value) => typeof value === "string" && value !== "") ? [] : ["enum"]),
  ];
  return {
    // Gemini has no word for any value, and refuses `type` beside `anyOf`.
    ...(real.length > 1 ? { anyOf: real } : (real[0] ?? { type: "string" })),
    ...((real.length < forms.length || schema.nullable === true) && { nullable: true }),
    ...pick(schema, ["title", "default"]),
    ...describe(schema, [...unenforced, ...unsaid]),
  };
}

/** A tool's input in the subset that Gemini's `parameters` takes. A tool without arguments has none. */
export function toGeminiSchema(schema: JsonSchema): JsonSchema | undefined {
  const converted = convert(flatten(asPlainObject(schema)));
  return Object.keys(converted.properties ?? {}).length > 0 ? converted : undefined;
}
