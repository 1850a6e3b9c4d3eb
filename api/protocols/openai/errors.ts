import type { Context } from "hono";
import type { Failure } from "../../route.ts";
import { cutMessage, type Ending } from "../reply/follow-reply.ts";

const types: Partial<Record<Failure["status"], string>> = {
  401: "authentication_error",
  403: "permission_error",
  424: "server_error",
  429: "rate_limit_error",
};

export const errorBody = ({ status, code, message }: Failure) => ({
  error: {
    message,
    type: types[status] ?? (status < 500 ? "invalid_request_error" : "server_error"),
    param: /^Unrecognized keys?: "([^"]*)"/.exec(message)?.[1] ?? /^([\w.-]+): /.exec(message)?.[1] ?? null,
    code: code === "unauthorized" ? "invalid_api_key" : code,
  },
});

export function refuse(failure: Failure, http: Context): Response {
  // The SDK would repeat a conflict, which waiting does not resolve.
  if (failure.status === 409) http.header("x-should-retry", "false");
  return http.json(errorBody(failure), failure.status);
}

const statuses: Record<string, Failure["status"]> = {
  context_overflow: 400,
  content_policy_blocked: 400,
  budget_exceeded: 403,
  user_suspended: 403,
};

/** Why a reply has no answer, if it has none. Once a tool has run, the status is one that no client retries. */
export function failureOf({ status, error }: Ending, ranTool = false): Failure | undefined {
  if (status === "cut") return { status: 503, code: "interrupted", message: cutMessage };
  if (status === "cancelled") return { status: 424, code: "cancelled", message: "The turn was cancelled." };
  if (!error) return undefined;
  const code = error.reason === "context_overflow" ? "context_length_exceeded" : error.reason;
  return { status: statuses[error.reason] ?? (ranTool ? 424 : 502), code, message: error.message };
}

/** For a turn that was accepted. Only a client that counts its retries can be given the same turn again. */
export function refuseAccepted(failure: Failure, http: Context): Response {
  const cut = failure.code === "interrupted";
  const rejoins = cut && http.req.header("x-stainless-retry-count") !== undefined;
  http.header("x-should-retry", String(rejoins));
  return http.json(errorBody(failure), cut && !rejoins ? 424 : failure.status);
}
