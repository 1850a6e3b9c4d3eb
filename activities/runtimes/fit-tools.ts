import type { ModelRequest, ToolCallEvent, ToolSpec } from "../providers/provider.ts";

/** Codex keeps these names for its own servers' tools, and will not start with one. */
const unreserved = (name: string) => name.replace(/^mcp(?=$|__)/, "Mcp");

/** Given a tuple in an older draft's form, Codex will not start and Claude leaves the tool out. */
function newTuple(_key: string, schema: { items?: unknown; additionalItems?: unknown } | null) {
  if (!Array.isArray(schema?.items)) return schema;
  const { items: prefixItems, additionalItems: items, ...rest } = schema;
  return { ...rest, prefixItems, items };
}

const fit = (tool: ToolSpec): ToolSpec => ({
  ...tool,
  name: unreserved(tool.name),
  inputSchema: JSON.parse(JSON.stringify(tool.inputSchema, newTuple)) as ToolSpec["inputSchema"],
});

/** The request with names and schemas that the engines accept, and the way back for the model's calls. */
export function fitTools(request: ModelRequest) {
  const real = new Map(request.tools.map(({ name }) => [unreserved(name), name]));
  const messages = request.messages.map((message) => ({
    ...message,
    parts: message.parts.map((part) => ("callId" in part ? { ...part, name: unreserved(part.name) } : part)),
  }));
  return {
    request: { ...request, tools: request.tools.map(fit), messages },
    restore: (call: ToolCallEvent): ToolCallEvent => ({ ...call, name: real.get(call.name) ?? call.name }),
  };
}
