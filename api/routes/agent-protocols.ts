// Both protocols act in `respond`, because they wait for the turn, which must have been committed by then.
import { z } from "zod";
import { findAgent } from "../../activities/routing/models.ts";
import { found } from "../../schema/refusal.ts";
import { agentCard } from "../agent-protocols/a2a-card.ts";
import { refuseAsRpc } from "../agent-protocols/json-rpc.ts";
import { route } from "../route.ts";

const rpc = { body: z.unknown().describe("A JSON-RPC request."), refuse: refuseAsRpc };
const byAgent = z.object({ agent: z.string() });

export const agentProtocolRoutes = [
  route({
    ...rpc,
    method: "post",
    path: "/v1/mcp",
    summary: "The agents as the tools of an MCP server, over Streamable HTTP",
    handle: async () => null,
    respond: async (_, call) => (await import("../agent-protocols/mcp-server.ts")).serveMcp(call),
  }),
  route({
    method: "get",
    path: "/v1/mcp",
    summary: "Answers 405, which tells an MCP client that the server sends nothing unasked",
    status: 405,
    refuse: refuseAsRpc,
    handle: async () => null,
    respond: (_, { http }) =>
      http.json({ jsonrpc: "2.0", id: null, error: { code: -32000, message: "Use POST." } }, 405, { allow: "POST" }),
  }),
  route({
    ...rpc,
    method: "post",
    path: "/v1/a2a/{agent}",
    summary: "An agent's A2A 1.0 endpoint",
    params: byAgent,
    handle: async ({ config, params }) => void found(findAgent(config.current, params.agent), "agent", params.agent),
    respond: async (_, call) => (await import("../agent-protocols/a2a-server.ts")).serveA2a(call, call.params.agent),
  }),
  route({
    method: "get",
    path: "/v1/a2a/{agent}/.well-known/agent-card.json",
    summary: "Read an agent's A2A card",
    params: byAgent,
    handle: async (call) => agentCard(call, call.params.agent),
  }),
  route({
    method: "get",
    path: "/.well-known/agent-card.json",
    summary: "Read the main agent's A2A card, without a key",
    identify: async () => ({ userId: "", admin: false }),
    handle: async (call) => agentCard(call, "main"),
  }),
];
