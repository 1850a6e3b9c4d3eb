import assert from "node:assert/strict";
import { test } from "node:test";
import { Validator } from "@cfworker/json-schema";
import * as fc from "fast-check";
import { z } from "zod";
import { toGeminiSchema } from "../../activities/providers/schemas/gemini.ts";
import { asPlainObject } from "../../activities/providers/schemas/json-schema.ts";
import { toStrictSchema, withoutAddedNulls } from "../../activities/providers/schemas/strict.ts";
import { toJsonSchema } from "../../schema/config.ts";
import { outsideSubset } from "../support/mock/gemini.ts";
import { badToolSchema, firstFault, notStrict } from "../support/mock/rules.ts";
import { startMock } from "../support/mock/server.ts";
import { ask, protocols, textOf } from "./direct.ts";

const name = fc.constantFrom("a", "b", "type", "const", "$ref", "properties");
const objectOf = (field) =>
  fc.record(
    {
      type: fc.constant("object"),
      properties: fc.dictionary(name, field),
      required: fc.uniqueArray(name),
      additionalProperties: fc.boolean(),
    },
    { requiredKeys: ["type"] },
  );
const { any } = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom<unknown>(
      true,
      {},
      { type: "string", format: "email", minLength: 1 },
      { type: ["integer", "null"], exclusiveMinimum: 0 },
      { type: ["string", "number"] },
      { type: "null" },
      { type: "array" },
      { type: "array", items: [{ type: "string" }] },
      { const: 3 },
      { enum: ["x", "", null] },
      { $ref: "#" },
      { $ref: "#/$defs/shared" },
      { $ref: "#/missing" },
    ),
    objectOf(tie("any")),
    fc.record({ type: fc.constant("array"), items: tie("any") }),
    fc
      .tuple(fc.constantFrom("anyOf", "oneOf", "allOf"), fc.array(tie("any"), { minLength: 1, maxLength: 3 }))
      .map(([key, list]) => ({ [key]: list })),
  ),
}));
const schemas = fc
  .tuple(objectOf(any), any)
  .map(([root, shared]) => JSON.parse(JSON.stringify({ ...root, $defs: { shared } })));

test("any tool schema becomes one that Gemini takes, and one that strict mode takes or none", async () => {
  const property = fc.property(schemas, fc.boolean(), (schema, requireAll) => {
    const before = structuredClone(schema);
    const [gemini, strict] = [toGeminiSchema(schema), toStrictSchema(schema, { requireAll })];
    assert.equal(firstFault(gemini && outsideSubset(gemini), strict && notStrict(strict, { requireAll })), undefined);
    assert.deepEqual(schema, before);
  });
  await fc.assert(property, { seed: 3, numRuns: 1000 });
});

test("Gemini's subset keeps what it can, and says the rest in words", () => {
  const place = z.object({ city: z.string() }).meta({ id: "Place" });
  const input = z.object({
    kind: z.literal("trip"),
    to: place,
    seats: z.literal([1, 2]),
    note: z.string().max(9).nullish(),
  });
  assert.deepEqual(toGeminiSchema(toJsonSchema(input)), {
    type: "object",
    properties: {
      kind: { type: "string", enum: ["trip"] },
      to: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
      seats: { type: "number", description: '{"enum":[1,2]}' },
      note: { type: "string", maxLength: 9, nullable: true },
    },
    required: ["kind", "to", "seats"],
  });
  assert.equal(toGeminiSchema({ type: "object", properties: {} }), undefined);
});

test("references that double at each level do not blow up", () => {
  const next = (level) => ({ $ref: `#/$defs/${level}` });
  const levels = Array.from({ length: 60 }, (_, level) => [
    level,
    { type: "object", properties: { a: next(level + 1), b: next(level + 1) } },
  ]);
  assert.ok(JSON.stringify(toGeminiSchema({ ...next(0), $defs: Object.fromEntries(levels) })).length < 100_000);
});

test("a union at the top becomes a plain object", () => {
  const plain = asPlainObject({
    type: "object",
    oneOf: [{ properties: { id: { type: "string" } } }, { properties: { all: { type: "boolean" } } }],
  });
  assert.ok(!badToolSchema(plain));
  assert.deepEqual(Object.keys(plain.properties), ["id", "all"]);
});

test("strict mode's nulls are taken out again, and the tool's own stay", () => {
  const schema = toJsonSchema(
    z.object({
      note: z.string().optional(),
      due: z.string().nullable(),
      rows: z.array(z.object({ n: z.number().optional() })),
    }),
  );
  const written = { note: null, due: null, rows: [{ n: null }, { n: 1 }] };
  assert.ok(new Validator(toStrictSchema(schema, { requireAll: true }) as object).validate(written).valid);
  assert.deepEqual(withoutAddedNulls(written, schema), { due: null, rows: [{}, { n: 1 }] });
  assert.equal(
    toStrictSchema(toJsonSchema(z.object({ tags: z.record(z.string(), z.string()) })), { requireAll: true }),
    undefined,
  );
});

test("any tool schema gets through each SDK to a strict mock", async (context) => {
  const mock = await startMock();
  context.after(mock.close);
  const { name: model } = mock.script(() => "Hi");
  const property = fc.asyncProperty(schemas, fc.boolean(), async (inputSchema, strictTools) => {
    for (const protocol of protocols) {
      const tools = [{ name: "tool", description: "A tool.", inputSchema }];
      assert.equal(
        textOf(await ask({ protocol, baseUrl: mock.url, apiKey: "dummy", strictTools }, { model, tools })),
        "Hi",
      );
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 60 });
});
