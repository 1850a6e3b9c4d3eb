import type { Context } from "hono";
import { log } from "../infra/log.ts";
import { asRefusal, isUnavailable } from "../infra/postgres/errors.ts";
import { Refusal } from "../schema/refusal.ts";
import type { Failure } from "./route.ts";

/** What the caller is told of an error. One that is our own fault goes to the log instead. */
export function asFailure(thrown: unknown, { req }: Context): Failure {
  const error = isUnavailable(thrown)
    ? new Refusal(503, "unavailable", "Postgres is not available. Try again shortly, with the same Idempotency-Key.")
    : asRefusal(thrown);
  if (error instanceof Refusal) return error;
  log.error({ err: error, method: req.method, path: req.path }, "request failed");
  return { status: 500, code: "internal", message: "The server's log has the cause." };
}
