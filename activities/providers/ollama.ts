import { type ChatRequest, type ChatResponse, type Message, Ollama, type Tool } from "ollama/browser";
import type { ProviderConfig } from "../../schema/config.ts";
import { partsOf, textOf } from "../../schema/message.ts";
import { ollamaWindow } from "./model-facts.ts";
import type { Embedder, ModelRequest, PromptMessage, PromptFile, Provider, Transport } from "./provider.ts";
import { asPlainObject, flatten } from "./schemas/json-schema.ts";
import { bearer, finishReason } from "./wire.ts";

const ollamaClient = ({ baseUrl, apiKey }: ProviderConfig, { signal, fetch }: Transport) =>
  new Ollama({
    host: baseUrl,
    headers: bearer(apiKey),
    async fetch(url, init) {
      // The client takes no signal, and gives its requests one of its own.
      const response = await fetch(url, { ...init, signal });
      if (response.ok && !response.headers.get("content-type")?.includes("html")) return response;
      // It would print whatever is not JSON to the console.
      throw new Error(`${response.status} ${await response.text()}`);
    },
  });

function toMessages({ role, parts }: PromptMessage): Message[] {
  if (role === "tool") {
    return partsOf(parts, "tool_result").map(({ callId, name, output }) => ({
      role,
      content: output,
      tool_name: name,
      tool_call_id: callId,
    }));
  }
  const images = partsOf(parts, "file").map(({ data }: PromptFile) => data!);
  const thinking = partsOf(parts, "reasoning")
    .map(({ text }) => text)
    .join("");
  const calls = partsOf(parts, "tool_call").map(({ callId: id, name, input }) => ({
    id,
    function: { name, arguments: input },
  }));
  return [
    {
      role,
      content: textOf(parts, role === "user" ? "\n\n" : ""),
      ...(images.length > 0 && { images }),
      ...(thinking && { thinking }),
      ...(calls.length > 0 && { tool_calls: calls }),
    },
  ];
}

function toBody(request: ModelRequest, window: number): ChatRequest & { stream: true; truncate: false; shift: false } {
  const { model, system, reasoningEffort: effort } = request;
  // The server drops the keywords that it does not know, `$ref` among them.
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    type: "function",
    function: { name, description, parameters: flatten(asPlainObject(inputSchema)) },
  }));
  return {
    model,
    messages: [...(system ? [{ role: "system", content: system }] : []), ...request.messages.flatMap(toMessages)],
    tools: request.toolChoice === "auto" && tools.length > 0 ? (tools as Tool[]) : undefined,
    // Only gpt-oss knows levels.
    think: effort && effort !== "none" && (model.includes("gpt-oss") ? effort : true),
    format: request.outputSchema,
    options: {
      num_ctx: window,
      num_predict: request.maxOutputTokens,
      temperature: request.temperature,
      top_p: request.topP,
      seed: request.seed,
    },
    // Otherwise a history that is too long loses its beginning, and nothing says so.
    truncate: false,
    shift: false,
    stream: true,
  };
}

export const stream: Provider = async function* (settings, request, transport) {
  const window = settings.models[request.model]?.contextWindow ?? ollamaWindow;
  for await (const chunk of await ollamaClient(settings, transport).chat(toBody(request, window))) {
    const { content, thinking, tool_calls: calls } = chunk.message ?? {};
    if (thinking) yield { type: "reasoning", delta: thinking };
    if (content) yield { type: "text", delta: content };
    for (const call of calls ?? []) {
      const { id: vendorId } = call as { id?: string };
      yield {
        type: "tool_call",
        vendorId,
        name: call.function.name,
        arguments: JSON.stringify(call.function.arguments ?? {}),
      };
    }
    if (!chunk.done) continue;
    const { prompt_eval_count: read, eval_count: outputTokens, done_reason: reason }: Partial<ChatResponse> = chunk;
    const counts = { inputTokens: read ?? 0, cacheReadTokens: null, cacheWriteTokens: null, reasoningTokens: null };
    const usage = outputTokens === undefined ? null : { ...counts, outputTokens };
    yield { type: "finish", reason: finishReason(reason), vendorReason: reason ?? null, usage };
  }
};

export const embed: Embedder = async (settings, request, transport) => {
  const { embeddings, prompt_eval_count } = await ollamaClient(settings, transport).embed({
    ...request,
    truncate: false,
  });
  return { vectors: embeddings, inputTokens: prompt_eval_count ?? null };
};
