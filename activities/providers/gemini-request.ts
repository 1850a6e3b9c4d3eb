import {
  type Content,
  FunctionCallingConfigMode,
  type GenerateContentParameters,
  type Part as GeminiPart,
  type Schema,
  type ThinkingConfig,
  ThinkingLevel,
} from "@google/genai";
import type { ModelRequest, PromptMessage, PromptPart, Transport } from "./provider.ts";
import { toGeminiSchema } from "./schemas/gemini.ts";
import { foreignSignature, thinkingBudgets } from "./wire.ts";

const levels = {
  none: ThinkingLevel.MINIMAL,
  low: ThinkingLevel.LOW,
  medium: ThinkingLevel.MEDIUM,
  high: ThinkingLevel.HIGH,
};

function toPart(part: PromptPart): GeminiPart {
  switch (part.type) {
    case "text":
      return { text: part.text, thoughtSignature: part.signature };
    case "reasoning":
      return { text: part.text, thought: true, thoughtSignature: part.signature };
    case "file":
      return { inlineData: { mimeType: part.mediaType, data: part.data } };
    case "tool_call":
      return { functionCall: { id: part.callId, name: part.name, args: part.input }, thoughtSignature: part.signature };
    case "tool_result": {
      const response = { [part.status === "ok" ? "output" : "error"]: part.output };
      return { functionResponse: { id: part.callId, name: part.name, response } };
    }
  }
}

function toContent({ role, parts }: PromptMessage): Content {
  const converted = parts.filter((part) => part.type !== "reasoning" || part.signature).map(toPart);
  const firstCall = converted.find((part) => part.functionCall);
  if (firstCall) firstCall.thoughtSignature ??= foreignSignature;
  return { role: role === "assistant" ? "model" : "user", parts: converted };
}

/** Gemini 2 takes a budget of tokens, and later models a level. */
function toThinking({ model, reasoningEffort: effort }: ModelRequest): ThinkingConfig | undefined {
  if (!effort) return undefined;
  const amount = model.includes("gemini-2")
    ? { thinkingBudget: thinkingBudgets[effort] }
    : { thinkingLevel: levels[effort] };
  return { includeThoughts: effort !== "none", ...amount };
}

export function toParameters(request: ModelRequest, { signal, fetch }: Transport): GenerateContentParameters {
  const functionDeclarations = request.tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    parameters: toGeminiSchema(inputSchema) as Schema | undefined,
  }));
  const { NONE, ANY } = FunctionCallingConfigMode;
  const mode = request.toolChoice === "none" ? NONE : request.mustCall ? ANY : undefined;
  return {
    model: request.model,
    contents: request.messages.map(toContent),
    config: {
      systemInstruction: request.system || undefined,
      maxOutputTokens: request.maxOutputTokens,
      temperature: request.temperature,
      topP: request.topP,
      seed: request.seed && request.seed % 2 ** 31,
      thinkingConfig: toThinking(request),
      ...(request.outputSchema && { responseMimeType: "application/json", responseJsonSchema: request.outputSchema }),
      ...(functionDeclarations.length > 0 && {
        tools: [{ functionDeclarations }],
        toolConfig: mode && { functionCallingConfig: { mode } },
      }),
      abortSignal: signal,
      httpOptions: { fetch },
    },
  };
}
