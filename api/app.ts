import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import type { Backend } from "../infra/backend.ts";
import { createEventReader } from "../infra/event-log/event-reader.ts";
import { once } from "../infra/stores/idempotency.ts";
import { tracing } from "../infra/telemetry/tracing.ts";
import { cleanJson } from "../schema/clean.ts";
import { Refusal } from "../schema/refusal.ts";
import { createAuthenticator } from "./auth.ts";
import { consoleFiles } from "./console-files.ts";
import { allowOrigin } from "./cors.ts";
import { asFailure } from "./failure.ts";
import { parseJson, readBody, validate, validatePath } from "./input.ts";
import { openApiDocument } from "./openapi.ts";
import { createRateLimit } from "./rate-limit.ts";
import type { Failure, Route } from "./route.ts";
import { routes } from "./routes/index.ts";
import { traceRequests } from "./trace-requests.ts";
import { confine } from "./tokens/confine.ts";
import { widgetFrame } from "./widget-frame.ts";

type Env = { Bindings: HttpBindings };

// Made once: the default reason takes a stack trace for every request.
const requestOver = new DOMException("The request is over.", "AbortError");
const maxIdempotencyKeyLength = 255;

const refuseNatively = ({ status, code, message }: Failure, http: Context) =>
  http.json({ error: { code, message } }, status);

/** The one place where errors become responses. */
function errorResponse(
  thrown: Error,
  http: Context,
  home: string,
  refuse: Route["refuse"] & {} = refuseNatively,
): Response {
  const error = asFailure(thrown, http, home);
  if (error.status === 429 || error.status === 503) http.header("retry-after", "1");
  return refuse(error, http);
}

/** `stopping` ends the streams and long polls, whose clients then resume on another replica. */
export function createApp(backend: Backend, adminKey: string, stopping: AbortSignal): Hono<Env> {
  const { db, config } = backend;
  const authenticate = createAuthenticator(db.sql, adminKey);
  const withinRate = createRateLimit();
  const follow = createEventReader(db);

  async function serve(route: Route, http: Context<Env>): Promise<Response> {
    // Before the first await, or a client that left during it would be followed for ever.
    const over = new AbortController();
    const abort = () => over.abort(requestOver);
    stopping.addEventListener("abort", abort);
    http.env.outgoing.once("close", () => (abort(), stopping.removeEventListener("abort", abort)));

    const { req } = http;
    const { limits } = config.current;
    const caller = await (route.identify?.(backend, req) ?? authenticate(req));
    if (!withinRate(caller.userId, limits.requestsPerMinute)) {
      const message = `A user may send ${limits.requestsPerMinute} requests a minute (limits.requestsPerMinute).`;
      throw new Refusal(429, "rate_limited", message);
    }
    if (route.admin && !caller.admin) throw new Refusal(403, "forbidden", "This route needs the admin key.");
    const confined = caller.token && confine(route, caller.token);

    const json = route.body && parseJson(await readBody(http.env.incoming, limits.maxBodyBytes));
    const call = {
      ...backend,
      caller,
      http,
      follow,
      signal: over.signal,
      reauthenticate: () => authenticate(req),
      params: route.params && validatePath(route.params, req.param()),
      query: route.query && validate(route.query, cleanJson(req.query())),
      body: route.body && validate(route.body, json),
    } as Parameters<Route["handle"]>[0];
    if (confined) await confined.narrow(call, json);

    const key = route.method === "post" ? req.header("idempotency-key") : undefined;
    if (key && key.length > maxIdempotencyKeyLength) {
      throw new Refusal(400, "invalid_request", `Idempotency-Key: Use at most ${maxIdempotencyKeyLength} characters.`);
    }
    // A token is never given an answer that was stored for a key or another agent, nor a user the admin's secret.
    const rights = caller.token?.agent ?? (route.secret && caller.admin);
    const identity = key && JSON.stringify([rights, req.path, call.query, json]);
    const sealedWith = route.secret ? adminKey + key : undefined;
    const answer = await (key && identity
      ? once(db, { userId: caller.userId, key, identity, sealedWith }, (tx) => route.handle({ ...call, db: tx }))
      : route.handle(call));
    const result = confined ? confined.show(answer) : answer;

    if (route.respond) return route.respond(result, call);
    return route.status === 204 ? http.body(null, 204) : http.json(result as object, route.status ?? 200);
  }

  const app = new Hono<Env>();
  if (tracing) app.use(traceRequests(tracing));
  let document: object | undefined;
  app.use(async (http, next) =>
    allowOrigin(config.current.cors.origins, http.env.incoming, http.env.outgoing) ? http.body(null, 204) : next(),
  );
  app.get("/healthz", (http) => http.json({ status: "ok" }));
  app.get("/readyz", async (http) => (await db.sql`select`, http.json({ status: "ready" })));
  app.get("/openapi.json", (http) => http.json((document ??= openApiDocument(routes))));
  app.get("/widget-frame", widgetFrame);
  for (const route of routes) {
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), (http) =>
      serve(route, http).catch((error: Error) => errorResponse(error, http, backend.home, route.refuse)),
    );
  }
  const consoleFile = consoleFiles();
  app.notFound(async (http) => {
    const file = await consoleFile(http.req);
    if (file) return file;
    const message = `There is no route ${http.req.method} ${http.req.path}. /openapi.json lists them.`;
    return errorResponse(new Refusal(404, "not_found", message), http, backend.home);
  });
  app.onError((error, http) => errorResponse(error, http, backend.home));
  return app;
}
