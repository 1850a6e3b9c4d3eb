// Strict mode makes a model's JSON fit the schema, but takes only closed objects and few keywords.
import { isObject } from "../../../schema/is-object.ts";
import { describe, flatten, type JsonSchema, mapValues, pick, typesOf } from "./json-schema.ts";

const unenforced =
  "format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems uniqueItems default".split(
    " ",
  );

const allowsNull = (schema: JsonSchema): boolean => schema.anyOf?.some(allowsNull) ?? typesOf(schema).includes("null");

/**
 * Gives nothing for a schema that strict mode cannot express: a record, a value of any type, or a circular one.
 * With `requireAll`, which OpenAI needs, an optional field becomes one that may be null.
 */
export function toStrictSchema(root: JsonSchema, { requireAll }: { requireAll: boolean }): JsonSchema | undefined {
  let expressible = true;

  function convert(schema: JsonSchema): JsonSchema {
    const description = describe(schema, unenforced);
    if (schema.anyOf) {
      if (schema.properties) expressible = false;
      return { anyOf: schema.anyOf.map(convert), ...description };
    }
    const types = typesOf(schema);
    if (types.length === 0) expressible = false;
    const result: JsonSchema = {
      type: types.length === 1 ? types[0] : types,
      ...pick(schema, ["enum"]),
      ...description,
    };
    if (types.includes("array")) result.items = convert(schema.items ?? {});
    if (!types.includes("object")) return result;

    const { properties = {}, required = [], additionalProperties: more, patternProperties } = schema;
    if (more || patternProperties || (!schema.properties && more !== false)) expressible = false;
    if (!required.every((name) => Object.hasOwn(properties, name))) expressible = false;
    const field = (each: JsonSchema, name: string) =>
      !requireAll || required.includes(name) || allowsNull(each)
        ? convert(each)
        : { anyOf: [convert(each), { type: "null" }] };
    return {
      ...result,
      properties: mapValues(properties, field),
      required: requireAll ? Object.keys(properties) : required,
      additionalProperties: false,
    };
  }

  const strict = convert(flatten(root));
  return expressible && strict.type === "object" ? strict : undefined;
}

/** Removes each null that stands for an optional field left out. */
export const withoutAddedNulls = (value: unknown, schema: JsonSchema): unknown => strip(value, [flatten(schema)]);

const branchesOf = (schema: JsonSchema): JsonSchema[] => schema.anyOf?.flatMap(branchesOf) ?? [schema];

function strip(value: unknown, schemas: JsonSchema[]): unknown {
  const branches = schemas.flatMap(branchesOf);
  if (Array.isArray(value))
    return value.map((item) =>
      strip(
        item,
        branches.flatMap(({ items }) => (items ? [items] : [])),
      ),
    );
  if (!isObject(value)) return value;
  const fitting = branches.filter(({ properties = {} }) =>
    Object.keys(value).every((name) => Object.hasOwn(properties, name)),
  );
  const kept = Object.entries(value).flatMap(([name, item]) => {
    const fields = fitting.map(({ properties }) => properties![name]!);
    return item === null && fields.length > 0 && !fields.some(allowsNull) ? [] : [[name, strip(item, fields)]];
  });
  return Object.fromEntries(kept);
}
