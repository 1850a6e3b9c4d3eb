import { isObject } from "../../../schema/is-object.ts";

/** The keywords that the adapters look into. Schemas come from users and MCP servers, so any other may be there too. */
export interface JsonSchema {
  [keyword: string]: unknown;
  $ref?: string;
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  allOf?: JsonSchema[];
}

export const mapValues = <From, To>(record: Record<string, From>, map: (value: From, key: string) => To) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));

export const pick = (schema: JsonSchema, keywords: string[]): JsonSchema =>
  Object.fromEntries(keywords.filter((key) => schema[key] !== undefined).map((key) => [key, schema[key]]));

/** The description, followed by the rules that a provider cannot enforce, so that the model still reads them. */
export function describe(schema: JsonSchema, unenforced: string[]): Pick<JsonSchema, "description"> {
  const rules = pick(schema, unenforced);
  const description = [schema.description, Object.keys(rules).length > 0 && JSON.stringify(rules)].filter(Boolean);
  return description.length > 0 ? { description: description.join(" ") } : {};
}

const maxReferences = 500;

/**
 * The schema without `$ref`, `allOf`, `oneOf` and `const`. A reference that is circular, unknown or one too many keeps
 * only its type. The result may allow more than the original, against which input is still checked.
 */
export function flatten(root: JsonSchema): JsonSchema {
  let references = 0;

  function follow(ref: string, open: string[]): JsonSchema {
    const keys = ref.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    const target = keys.reduce<unknown>((at, key) => (isObject(at) ? at[key] : undefined), { "#": root });
    if (!isObject(target)) return {};
    return open.includes(ref) || ++references > maxReferences ? pick(target, ["type"]) : visit(target, [...open, ref]);
  }

  function visit(schema: unknown, open: string[]): JsonSchema {
    if (!isObject(schema)) return {};
    const { $ref, $defs: _, definitions: __, allOf, oneOf, anyOf = oneOf, const: only, ...own } = schema as JsonSchema;
    if (only !== undefined) own.enum = [only];
    if (!Array.isArray(own.required)) delete own.required;
    if (Array.isArray(anyOf)) own.anyOf = anyOf.map((each) => visit(each, open));
    if (own.properties) own.properties = mapValues(own.properties, (each) => visit(each, open));
    if (own.items !== undefined) own.items = visit(own.items, open);
    const bases = [
      ...(typeof $ref === "string" ? [follow($ref, open)] : []),
      ...[allOf ?? []].flat().map((each) => visit(each, open)),
    ];
    return [...bases, own as JsonSchema].reduce(merge);
  }

  return visit(root, ["#"]);
}

function merge(a: JsonSchema, b: JsonSchema): JsonSchema {
  return {
    ...a,
    ...b,
    ...(a.properties && b.properties && { properties: { ...a.properties, ...b.properties } }),
    ...(a.required && b.required && { required: [...new Set([...a.required, ...b.required])] }),
  };
}

/** The types that a schema states or implies. None means any. */
export function typesOf({ type, properties, items, enum: values }: JsonSchema): string[] {
  if (type) return [type].flat();
  if (properties || items) return [properties ? "object" : "array"];
  const typeOf = (value: unknown) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
  return Array.isArray(values) ? [...new Set(values.map(typeOf))] : [];
}

/** Vendors want a tool's input to be a plain object, so the branches of a union at the top become optional fields. */
export function asPlainObject(schema: JsonSchema): JsonSchema {
  if (!schema.anyOf && !schema.oneOf && !schema.allOf && !schema.$ref)
    return { ...schema, properties: schema.properties ?? {} };
  const { anyOf = [], ...flat } = flatten(schema);
  const options = Object.groupBy(
    anyOf.flatMap(({ properties = {} }) => Object.entries(properties)),
    ([name]) => name,
  );
  const fields = mapValues(options, (found = []) =>
    found.length === 1 ? found[0]![1] : { anyOf: found.map(([, each]) => each) },
  );
  return { ...flat, type: "object", properties: { ...fields, ...flat.properties } };
}
