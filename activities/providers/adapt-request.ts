import { type ProviderConfig, traitsOf } from "../../schema/config/providers.ts";
import type { ModelRequest, PromptMessage, PromptPart, ToolCallEvent } from "./provider.ts";
import { toStrictSchema, withoutAddedNulls } from "./schemas/strict.ts";

/** A provider's protocol can be edited under a session. Responses signs with a JSON object, and Chat with an array. */
function signedFor(protocol: ProviderConfig["protocol"], message: PromptMessage): PromptMessage {
  function isStale(part: PromptPart): boolean {
    if (!("signature" in part) || !part.signature) return false;
    if (protocol === "openai-responses") return !part.signature.startsWith("{");
    return protocol === "openai-chat" && part.type === "reasoning"
      ? !part.signature.startsWith("[")
      : /^[[{]/.test(part.signature);
  }
  if (!message.parts.some(isStale)) return message;
  const parts = message.parts
    .filter(({ type }) => type !== "reasoning")
    .map((part) => ({ ...part, signature: undefined }));
  return { ...message, parts, foreign: true };
}

/**
 * Applies what a server's traits say about schemas. `restore` undoes, in a call's arguments, what strict mode made the
 * model add.
 */
export function adaptRequest(settings: ProviderConfig, given: ModelRequest) {
  const { strictTools, nativeOutput = "without-tools" } = traitsOf(settings, given.model);
  // Most servers enforce an output schema with a grammar, which leaves the model no way to call a tool.
  const mayCall = given.tools.length > 0 && given.toolChoice === "auto";
  const native = nativeOutput === "always" || (nativeOutput === "without-tools" && !mayCall);
  const requireAll = settings.protocol.startsWith("openai");
  const strict = strictTools && !["gemini", "ollama"].includes(settings.protocol);

  const tools = given.tools.map((tool) => {
    const inputSchema = strict && toStrictSchema(tool.inputSchema, { requireAll });
    return inputSchema ? { ...tool, inputSchema, strict: true } : tool;
  });
  const request: ModelRequest = {
    ...given,
    messages: given.messages.map((message) => signedFor(settings.protocol, message)),
    tools,
    outputSchema: native ? given.outputSchema : undefined,
  };

  function restore(call: ToolCallEvent): ToolCallEvent {
    const index = tools.findIndex(({ name }) => name === call.name);
    if (!requireAll || !tools[index]?.strict) return call;
    try {
      const input = withoutAddedNulls(JSON.parse(call.arguments), given.tools[index]!.inputSchema);
      return { ...call, arguments: JSON.stringify(input) };
    } catch {
      // Broken arguments are the normaliser's to repair or reject.
      return call;
    }
  }
  return { request, restore };
}
