import type { Launch } from "../driver.ts";

interface Message {
  id?: string | number;
  method?: string;
  params?: { protocolVersion?: string; _meta?: Record<string, string> };
}

interface Transport {
  onmessage?: (message: Message) => void;
  start(): Promise<void>;
  send(message: object): Promise<void>;
}

/** Longer results would be put in a file, which the model has no way to read. */
const _meta = { "anthropic/maxResultSizeChars": 500_000 };

/** The MCP server that the SDK connects to in this process. It runs nothing: a call waits for the journal's result. */
export function toolServer({ request, callTool }: Launch) {
  async function answer({ method, params }: Message): Promise<object> {
    if (method === "initialize") {
      const serverInfo = { name: "perdure", version: "1" };
      return { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo };
    }
    if (method === "tools/list") {
      return {
        tools: request.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema, _meta })),
      };
    }
    if (method !== "tools/call") return {};
    const { output, ok } = await callTool(params?._meta?.["claudecode/toolUseId"] ?? "");
    return { content: [{ type: "text", text: output }], isError: !ok };
  }
  return {
    connect(transport: Transport) {
      transport.onmessage = (message) => {
        if (message.id === undefined) return;
        // Sending fails only when the engine has gone.
        answer(message)
          .then((result) => transport.send({ jsonrpc: "2.0", id: message.id, result }))
          .catch(() => {});
      };
      return transport.start();
    },
    close: async () => {},
  };
}
