import type { IncomingMessage, ServerResponse } from "node:http";

/**
 * Lets the pages of listed origins read the answer, and says whether the request is only their preflight. The headers
 * go on Node's response, which streams write to directly.
 */
export function allowOrigin(
  origins: string[],
  { method, headers }: IncomingMessage,
  response: ServerResponse,
): boolean {
  if (origins.length === 0) return false;
  response.setHeader("vary", "origin");
  if (!headers.origin || !origins.includes(headers.origin)) return false;
  response.setHeader("access-control-allow-origin", headers.origin);
  response.setHeader("access-control-expose-headers", "*");
  if (method !== "OPTIONS") return false;
  response.setHeader("access-control-allow-methods", "GET, POST, PUT, PATCH, DELETE");
  response.setHeader("access-control-allow-headers", headers["access-control-request-headers"] ?? "");
  response.setHeader("access-control-max-age", "600");
  return true;
}
