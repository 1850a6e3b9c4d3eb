import {
  type Content,
  FunctionCallingConfigMode,
  type GenerateContentResponseUsageMetadata,
  GoogleGenAI,
  type Part as GeminiPart,
} from "@google/genai";
import type { Part } from "../../schema/message.ts";
import type { Usage } from "../../schema/turn.ts";
import type { FinishReason, ModelEvent, PromptMessage, Provider } from "./provider.ts";

const blocked = /SAFETY|PROHIBITED_CONTENT|BLOCKLIST|RECITATION|SPII/;

function toPart(part: Part): GeminiPart {
  switch (part.type) {
    case "text":
      return { text: part.text, thoughtSignature: part.signature };
    case "reasoning":
      return { text: part.text, thought: true, thoughtSignature: part.signature };
    case "tool_call":
      return { functionCall: { id: part.callId, name: part.name, args: part.input }, thoughtSignature: part.signature };
    case "tool_result": {
      const response = { [part.status === "ok" ? "output" : "error"]: part.output };
      return { functionResponse: { id: part.callId, name: part.name, response } };
    }
  }
}

function toContent({ role, parts }: PromptMessage): Content {
  const converted = parts.map(toPart);
  // Gemini 3 refuses a step whose first call is unsigned, and takes this value for another model's call.
  const firstCall = converted.find((part) => part.functionCall);
  if (firstCall) firstCall.thoughtSignature ??= "skip_thought_signature_validator";
  return { role: role === "assistant" ? "model" : "user", parts: converted };
}

const toUsage = (usage: GenerateContentResponseUsageMetadata): Usage => ({
  inputTokens: usage.promptTokenCount ?? 0,
  outputTokens: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
  cacheReadTokens: usage.cachedContentTokenCount ?? null,
  cacheWriteTokens: null,
  reasoningTokens: usage.thoughtsTokenCount ?? null,
});

function* partEvents({ functionCall, text, thought, thoughtSignature: signature }: GeminiPart): Generator<ModelEvent> {
  if (functionCall) {
    const { id, name = "", args = {} } = functionCall;
    yield { type: "tool_call", vendorId: id, name, arguments: JSON.stringify(args), signature };
    return;
  }
  const type = thought ? "reasoning" : "text";
  if (text) yield { type, delta: text };
  if (signature) yield { type: "signature", of: type, signature };
}

export const stream: Provider = async function* ({ baseUrl, apiKey }, request, { signal, fetch }) {
  // Without a key, the SDK would ask a cloud metadata service for credentials.
  const client = new GoogleGenAI({
    vertexai: false,
    apiKey: apiKey || "none",
    httpOptions: { baseUrl: baseUrl ?? "https://generativelanguage.googleapis.com", apiVersion: "v1beta", fetch },
  });
  const functionDeclarations = request.tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    parametersJsonSchema: inputSchema,
  }));
  const none = { functionCallingConfig: { mode: FunctionCallingConfigMode.NONE } };
  const chunks = await client.models.generateContentStream({
    model: request.model,
    contents: request.messages.map(toContent),
    config: {
      systemInstruction: request.system || undefined,
      maxOutputTokens: request.maxOutputTokens,
      ...(functionDeclarations.length > 0 && {
        tools: [{ functionDeclarations }],
        toolConfig: request.toolChoice === "none" ? none : undefined,
      }),
      abortSignal: signal,
    },
  });

  let vendorReason: string | undefined;
  let usage: Usage | null = null;
  let promptBlocked = false;
  for await (const chunk of chunks) {
    const candidate = chunk.candidates?.[0];
    if (chunk.usageMetadata) usage = toUsage(chunk.usageMetadata);
    promptBlocked ||= Boolean(chunk.promptFeedback?.blockReason);
    vendorReason = candidate?.finishReason ?? chunk.promptFeedback?.blockReason ?? vendorReason;
    for (const part of candidate?.content?.parts ?? []) yield* partEvents(part);
  }
  if (!vendorReason) return;
  const filtered = promptBlocked || blocked.test(vendorReason);
  const reason: FinishReason = filtered ? "content_filter" : vendorReason === "MAX_TOKENS" ? "length" : "stop";
  yield { type: "finish", reason, vendorReason, usage };
};
