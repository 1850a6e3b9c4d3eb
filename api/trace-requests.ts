import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { parseTraceparent } from "../infra/telemetry/traceparent.ts";
import type { Tracing } from "../infra/telemetry/tracer.ts";

const probes = new Set(["/healthz", "/readyz", "/metrics"]);

/** A span lasts until its response has ended, and names the route and not the path, which may hold a token. */
export const traceRequests =
  (tracing: Tracing): MiddlewareHandler<{ Bindings: HttpBindings }> =>
  (http, next) => {
    const { req, env } = http;
    if (probes.has(req.path)) return next();
    const route = matchedRoutes(http).find(({ method }) => method !== "ALL")?.path;
    const span = tracing.start(route ? `${req.method} ${route}` : req.method, {
      kind: "SERVER",
      parent: parseTraceparent(req.header("traceparent")),
      attributes: { "http.request.method": req.method, "http.route": route },
    });
    env.outgoing.once("close", () => {
      const status = env.outgoing.statusCode;
      span.setAttribute("http.response.status_code", status);
      tracing.end(span, status >= 500 ? String(status) : null);
    });
    return tracing.within(span, next);
  };
