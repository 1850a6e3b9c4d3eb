import { statfsSync } from "node:fs";
import type { Context } from "hono";
import { log } from "../infra/log.ts";
import { asRefusal, isUnavailable } from "../infra/postgres/errors.ts";
import { Refusal } from "../schema/refusal.ts";
import type { Failure } from "./route.ts";

/** Postgres stops when it has no room for the next 16 MiB of its log, and can then no longer say why. */
function isNearlyFull(home: string): boolean {
  const { bavail, bsize } = statfsSync(home);
  return bavail * bsize < 2 ** 24;
}

function outage(error: unknown, home: string): string | undefined {
  const { code } = Object(error) as { code?: string };
  if (code === "ENOSPC" || code === "53100" || (isUnavailable(error) && isNearlyFull(home))) {
    return "The server's disk is full.";
  }
  return isUnavailable(error) ? "Postgres is not available." : undefined;
}

/** What the caller is told of an error. One that is our own fault goes to the log instead. */
export function asFailure(thrown: unknown, { req }: Context, home: string): Failure {
  const cause = outage(thrown, home);
  const error = cause
    ? new Refusal(503, "unavailable", `${cause} Try again shortly, with the same Idempotency-Key.`)
    : asRefusal(thrown);
  if (error instanceof Refusal) return error;
  log.error({ err: error, method: req.method, path: req.path }, "request failed");
  return { status: 500, code: "internal", message: "The server's log has the cause." };
}
