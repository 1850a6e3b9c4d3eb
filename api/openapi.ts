import { z } from "zod";
import manifest from "../package.json" with { type: "json" };
import type { Route } from "./route.ts";

type JsonSchema = { properties?: Record<string, object>; required?: string[] };

const errorBody = z.object({ error: z.object({ code: z.string(), message: z.string() }) }).meta({ id: "Error" });

const header = (name: string, description: string) => ({ name, in: "header", description, schema: { type: "string" } });

/** Built from the routes' own schemas. A schema with an `id` becomes a component. */
export function openApiDocument(routes: readonly Route[]): object {
  const schemas: Record<string, unknown> = {};
  function convert(schema: z.ZodType, io: "input" | "output"): JsonSchema {
    // Wrapped, so that a named schema at the top is referred to like any other.
    const converted = z.toJSONSchema(z.object({ it: schema }), { io, unrepresentable: "any" });
    const text = JSON.stringify(converted).replaceAll('"#/$defs/', '"#/components/schemas/');
    const { $defs, properties } = JSON.parse(text) as JsonSchema & { $defs?: object };
    Object.assign(schemas, $defs);
    return properties!.it!;
  }
  const content = (schema: object, mediaType = "application/json") => ({ [mediaType]: { schema } });
  function parameters(fields: z.ZodObject | undefined, place: "path" | "query") {
    const { properties = {}, required = [] } = fields ? convert(fields, "input") : {};
    return Object.entries(properties).map(([name, schema]) => ({
      name,
      in: place,
      required: required.includes(name),
      schema,
    }));
  }

  const paths: Record<string, Record<string, object>> = {};
  for (const [path, summary] of [
    ["/healthz", "Whether the process is up"],
    ["/readyz", "Whether input can be accepted"],
  ] as const) {
    paths[path] = { get: { summary, security: [], responses: { 200: { description: "It is" } } } };
  }
  for (const route of routes) {
    const { method, path, summary, body, returns, mediaType, status = 200 } = route;
    (paths[path] ??= {})[method] = {
      operationId: method + path.replace("/v1", "").replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase()),
      summary,
      description: route.admin ? "Needs the admin key." : undefined,
      security: route.admin ? undefined : route.identify && [],
      tags: [path.split("/")[2] ?? path.slice(1)],
      parameters: [
        ...parameters(route.params, "path"),
        ...parameters(route.query, "query"),
        header("X-Perdure-User", "The user that the admin key acts as."),
        ...(method === "post" ? [header("Idempotency-Key", "A repeat within a day gets the first answer.")] : []),
      ],
      requestBody: route.upload
        ? { content: content({}, "application/octet-stream") }
        : body && { content: content(convert(body, "input")) },
      responses: {
        [status]: {
          description: status < 400 ? "Success" : "The only answer",
          content: status === 204 ? undefined : content(returns ? convert(returns, "output") : {}, mediaType),
        },
        default: { description: "An error", content: content(convert(errorBody, "output")) },
      },
    };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Perdure", version: manifest.version, description: manifest.description },
    security: [{ key: [] }],
    paths,
    components: { schemas, securitySchemes: { key: { type: "http", scheme: "bearer" } } },
  };
}
