// The real MCP and A2A clients.
import { randomUUID } from "node:crypto";
import { SendMessageRequest } from "@a2a-js/sdk";
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { adminKey } from "../support/client.ts";

export async function mcpClient(url, { key = adminKey, ...options } = {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/v1/mcp", url), { requestInit }));
  return client;
}

export function a2aClient(url, agent, key = adminKey) {
  const fetchImpl = (to, init) => fetch(to, { ...init, headers: { ...init.headers, authorization: `Bearer ${key}` } });
  const factory = new ClientFactory({
    transports: [new JsonRpcTransportFactory({ fetchImpl })],
    cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
  });
  return factory.createFromUrl(`${url}/v1/a2a/${agent}/`);
}

/** An A2A request with this text, or this part. */
export const says = (part, fields, configuration) =>
  SendMessageRequest.fromJSON({
    message: {
      messageId: randomUUID(),
      role: "ROLE_USER",
      parts: [typeof part === "string" ? { text: part } : part],
      ...fields,
    },
    configuration,
  });

/** The text that a task, or one of its updates, holds. */
export const textIn = ({ artifacts = [], artifact }) =>
  (artifact ? [artifact] : artifacts).flatMap(({ parts }) => parts.map(({ content }) => content.value)).join("");
