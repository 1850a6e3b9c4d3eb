// Chance seldom puts the one value that matters in one field of a large body, so each field also gets its own.
import { scale } from "./random.ts";
import { noise } from "./values.ts";

const shaped = [
  ..."0 999999999999999 0ms 999999999d 0000-01-01 9999-12-31 en-a-a-a constructor memory:99999999999999999999".split(
    " ",
  ),
  "0000-01-01T00:00:00+23:59",
  "9999-12-31T23:59:59.999999999999-23:59",
];

function edgeValues({ type, format, pattern, minimum, maximum, maxLength = 4000, enum: listed, const: fixed }) {
  if (listed || fixed || format === "uuid") return [];
  if (type === "integer" || type === "number") return [minimum ?? -1e308, maximum ?? 1e308];
  if (![type].flat().includes("string")) return [];
  // A compatibility character is 18 when it is normalised.
  const longest = [noise(Math.min(maxLength, 4000) >> 1), "ﷺ".repeat(Math.min(maxLength, 1000))];
  const shape = new RegExp(pattern ?? "", "u");
  return shape.test(longest[0]) ? [...longest, "constructor", " "] : shaped.filter((text) => shape.test(text));
}

/** `trail` leads through the schema to the field: a property's name, an option's index, or "items". */
function* edgesIn(schema, trail) {
  for (const value of edgeValues(schema)) yield { trail, value };
  // More than a call takes arguments, or a query parameters. It is slow, so only a longer run tries it.
  if (schema.items && !schema.maxItems && scale > 1) yield { trail, repeats: 130_000 };
  const inner = schema.anyOf ?? schema.oneOf ?? schema.properties ?? (schema.items ? { items: schema.items } : {});
  for (const [step, each] of Object.entries(inner)) yield* edgesIn(each, [...trail, step]);
}

export const edgesOf = ({ parameters = [], requestBody }) => [
  ...parameters.filter((each) => each.in !== "header").flatMap(({ name, schema }) => [...edgesIn(schema, [name])]),
  ...edgesIn(requestBody?.content["application/json"]?.schema ?? {}, ["(body)"]),
];
