// Helpers for saying what a vendor refuses. A rule gives a message when it is broken.
export const firstFault = (...faults) => faults.flat(Infinity).find(Boolean) || undefined;

export const unknownFields = (value, known) =>
  Object.keys(value)
    .filter((key) => !known.split(" ").includes(key))
    .map((key) => `unknown field ${key}`);

export const badNames = (names) =>
  names.map((name) => !/^[a-zA-Z_][\w-]{0,63}$/.test(name) && `invalid tool name ${name}`);

export const badIds = (ids, max) =>
  ids.map((id) => !new RegExp(`^[\\w-]{1,${max}}$`).test(id) && `invalid tool call id ${id}`);

const subschemas = (schema) => [
  ...Object.values(schema.properties ?? {}),
  ...(schema.anyOf ?? []),
  ...(schema.items ? [schema.items] : []),
];

export const everySchema = (schema, rule) => [
  rule(schema),
  ...subschemas(schema).map((each) => everySchema(each, rule)),
];

export const badToolSchema = (schema) =>
  (schema.type !== "object" || schema.anyOf || schema.oneOf || schema.allOf) &&
  "a tool's schema must be a plain object";

export const notStrict = (root, { requireAll }) =>
  everySchema(root, (schema) => [
    unknownFields(schema, "type description enum properties required items anyOf additionalProperties"),
    !schema.type && !schema.anyOf && "a schema needs a type",
    [schema.type].flat().includes("object") && [
      schema.additionalProperties !== false && "additionalProperties must be false",
      requireAll &&
        Object.keys(schema.properties).some((name) => !schema.required.includes(name)) &&
        "required must list every property",
    ],
  ]);

/** Claude's rules, on either protocol. `blocks` are those of each assistant message, as "thinking", "call" or "other". */
export function badThinking({ thinking, maxTokens, temperature, blocks }) {
  if (!thinking || thinking.type === "disabled") return [];
  const loop = blocks.slice(blocks.findLastIndex((each) => !each.includes("call")) + 1);
  const budget = thinking.budget_tokens;
  return [
    temperature !== undefined && "temperature may not be set with thinking",
    thinking.type === "enabled" && [
      !(budget >= 1024 && budget < maxTokens) && "budget_tokens must be at least 1024 and below max_tokens",
      loop.length > 0 && loop[0][0] !== "thinking" && "the last assistant turn must start with a thinking block",
    ],
  ];
}

export const fromDataUrl = (url) => ({ .../^data:(?<mediaType>.+?);base64,(?<data>.+)$/.exec(url).groups });

export const sse = (type, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
