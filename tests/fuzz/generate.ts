// Makes a request for an operation of the OpenAPI document: a valid one, or one with a few things wrong.
import { oddNumbers, oddObjects, oddTexts, oddValues, plainTexts, shapedTexts, uploads } from "./values.ts";

const allTexts = [...plainTexts, ...shapedTexts, ...oddTexts];
const matches = new Map();

function textsFor({ pattern = "", minLength = 0, maxLength = Infinity }) {
  const key = `${minLength} ${maxLength} ${pattern}`;
  if (!matches.has(key)) {
    const shape = new RegExp(pattern, "u");
    const fits = (text) => text.length >= minLength && text.length <= maxLength && shape.test(text);
    const plain = plainTexts.filter(fits);
    matches.set(key, { plain, odd: (plain.length > 0 ? [...oddTexts, "1"] : allTexts).filter(fits) });
  }
  return matches.get(key);
}

const towards = (step, { edge, ...context }) =>
  edge && edge.trail[0] === step ? { ...context, edge: { ...edge, trail: edge.trail.slice(1) } } : context;

/** `known(name)` gives what a field of that name may hold, and `oddness` is the share of values that are extreme. */
function valueFor(schema, name, context) {
  const { random, known, oddness, edge } = context;
  if (edge?.trail.length === 0 && !edge.repeats) return edge.value;
  if (edge?.trail.length === 0) {
    const item = valueFor(schema.items, name, { ...context, edge: undefined });
    return Array.from({ length: JSON.stringify(item).length < 100 ? edge.repeats : 1 }, () => item);
  }
  const odd = random.chance(oddness);
  const usual = known(name);
  if (name === "runtime") return usual[0];
  if (name === "folder") return random.pick(usual);
  if ("const" in schema) return schema.const;
  if (schema.enum) return random.pick(schema.enum);
  const options = schema.anyOf ?? schema.oneOf;
  const option = edge?.trail[0];
  if (options) return valueFor(options[option] ?? random.pick(options), name, towards(option, context));
  const type = edge ? [schema.type].flat()[0] : random.pick([schema.type].flat());
  if (type === "null") return null;
  if (type === "boolean") return random.chance(0.5);
  if (type === "integer" || type === "number") {
    const { minimum = 0, maximum = 2 ** 53 } = schema;
    return odd ? random.pick([minimum, maximum, random.pick(oddNumbers)]) : Math.max(minimum, 1);
  }
  if (type === "array") {
    const length = Math.max(schema.minItems ?? 0, odd ? random.below(5) : 1);
    return Array.from({ length }, () => valueFor(schema.items ?? {}, name, towards("items", context)));
  }
  if (type === "string") {
    if (usual && (!odd || random.chance(0.6))) return odd || random.chance(oddness) ? random.pick(usual) : usual[0];
    const texts = textsFor(schema);
    return random.pick(odd || texts.plain.length === 0 ? texts.odd : texts.plain) ?? "";
  }
  if (schema.properties) {
    const share = Math.min(0.5, (1 + 5 * oddness) / Object.keys(schema.properties).length);
    return Object.fromEntries(
      Object.entries(schema.properties)
        .filter(
          ([key]) =>
            schema.required?.includes(key) ||
            Object.hasOwn(context.values, key) ||
            (edge ? key === edge.trail[0] : random.chance(share)),
        )
        .map(([key, inner]) => [key, valueFor(inner, key, towards(key, context))]),
    );
  }
  if (schema.additionalProperties?.type && odd) {
    return { [random.pick(oddTexts)]: valueFor(schema.additionalProperties, name, context) };
  }
  return type === "object" || random.chance(0.5) ? random.pick(oddObjects) : anything(random);
}

const anything = (random) => random.pick(random.pick([oddTexts, shapedTexts, oddNumbers, oddObjects, oddValues]));

/** Replaces, drops, repeats or adds one thing, at any depth. */
export function spoil(value, random) {
  if (typeof value === "string" && random.chance(0.6)) return random.pick(oddTexts);
  const keys = typeof value === "object" && value && !JSON.isRawJSON(value) ? Object.keys(value) : [];
  if (keys.length === 0 || random.chance(0.1)) return anything(random);
  const key = random.pick(keys);
  if (Array.isArray(value)) {
    return random.chance(0.2) ? [...value, ...value] : value.with(Number(key), spoil(value[key], random));
  }
  if (random.chance(0.1)) return { ...value, [random.pick(oddTexts)]: anything(random) };
  return { ...value, [key]: random.chance(0.15) ? undefined : spoil(value[key], random) };
}

function breakJson(text, random) {
  const cut = text.slice(0, random.below(text.length));
  return random.pick([cut, `\ufeff${text}`, `${text}]`, "", "[".repeat(50_000), Buffer.from(text, "utf16le")]);
}

/** A lone surrogate goes as the bytes that UTF-8 forbids. Node refuses a request whose head is over 16 KB. */
const escape = (value) =>
  (typeof value === "string" ? value : JSON.stringify(value))
    .split(/\p{Surrogate}/u)
    .map(encodeURIComponent)
    .join("%ED%A0%80");

const headerNames = "idempotency-key last-event-id content-type accept range traceparent if-none-match x-perdure-user"
  .concat(" a2a-version mcp-protocol-version webhook-id webhook-timestamp webhook-signature authorization")
  .split(" ");
const headerValues = [
  ...allTexts,
  "bytes=5-1",
  "bytes=-0",
  "bytes=0-99999999999999999999",
  "Bearer ÿ",
  "text/html",
].filter((text) => /^[ -~\u0080-ÿ]{0,5000}$/.test(text));

/** `given` is what needs.ts has for the operation. */
export function generateRequest({ method, template, parameters, requestBody }, { random, edge, given, ...world }) {
  const { values = {}, bodies, upload, headersFor } = given;
  const known = (name) =>
    Object.hasOwn(values, name) ? [values[name], ...(world.known(name) ?? [])] : world.known(name);
  const context = { random, known, values, edge, oddness: edge ? 0 : random.pick([0, 0.15, 0.3, 0.6]) };
  const wrong = (odds) => context.oddness > 0 && random.chance(odds);
  let path = template;
  const query = [];
  for (const { name, in: place, required, schema } of parameters ?? []) {
    if (
      place === "header" ||
      !(required || Object.hasOwn(values, name) || edge?.trail[0] === name || random.chance(context.oddness))
    )
      continue;
    const field = name === "id" ? /([^/]+)\/\{id\}/.exec(template)[1] : name;
    const oddness = name === "id" ? context.oddness / 5 : context.oddness;
    const value = escape(
      wrong(0.07) ? anything(random) : valueFor(schema, field, { ...towards(name, context), oddness }),
    );
    // A long poll is meant to hang.
    if (name === "wait" && value > 1 && value <= schema.maximum) continue;
    if (place === "path") path = path.replace(`{${name}}`, () => value);
    else query.push(`${name}=${value}`);
  }
  if (wrong(0.1)) query.push(random.pick(["__proto__=1", "%", "a=%ff", "=", "limit[]=1", query[0] ?? ""]));

  const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  if (wrong(0.2)) headers["idempotency-key"] = `key ${random.below(1000)}`;
  if (wrong(0.2)) headers[random.pick(headerNames)] = random.pick(headerValues);

  let body;
  const schema = requestBody?.content["application/json"]?.schema;
  if (schema || bodies) {
    const fromExample = bodies && edge?.trail[0] !== "(body)" && !(schema?.properties && random.chance(0.5));
    let value = fromExample ? random.pick(bodies) : valueFor(schema, "", towards("(body)", context));
    if (wrong(fromExample ? 1 : 0.3)) value = spoil(value, random);
    body = wrong(0.05) ? breakJson(JSON.stringify(value), random) : JSON.stringify(value);
  } else if (requestBody || (method === "post" && wrong(0.3))) {
    body = upload && !wrong(1) ? upload : random.pick(uploads);
    headers["content-type"] = random.pick(known("mediaType"));
  }
  if (!wrong(0.2)) Object.assign(headers, headersFor?.(body ?? ""));
  return { method, path: query.length > 0 ? `${path}?${query.join("&")}` : path, headers, body };
}
