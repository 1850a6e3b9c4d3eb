import type { Context } from "hono";
import type { Failure } from "../route.ts";

/** By the code of our refusal. From -32001 down they are A2A's. */
const rpcCodes: Record<string, number> = {
  invalid_json: -32700,
  invalid_rpc: -32600,
  method_not_found: -32601,
  internal: -32603,
  task_not_found: -32001,
  task_not_cancelable: -32002,
  push_not_supported: -32003,
  unsupported_operation: -32004,
  content_type_not_supported: -32005,
  no_extended_card: -32007,
  version_not_supported: -32009,
};

/** Once the request's id is known, its own faults come with the status 200, as JSON-RPC clients expect. */
export function refuseAsRpc({ status, code, message }: Failure, http: Context): Response {
  const id = http.get("rpcId") as string | number | undefined;
  const own = status === 400 || status === 404 || status === 409;
  const error = { code: rpcCodes[code] ?? (own ? -32602 : -32000), message };
  return http.json({ jsonrpc: "2.0", id: id ?? null, error }, own && id !== undefined ? 200 : status);
}
