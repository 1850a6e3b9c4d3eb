import type { ChatCompletionCreateParamsStreaming, CompletionUsage } from "openai/resources";
import { type Traits, traitsOf } from "../../schema/config/providers.ts";
import type { Usage } from "../../schema/turn.ts";
import { addToCalls, type Call, type CallPiece } from "./openai-chat-calls.ts";
import { toChatMessages } from "./openai-chat-messages.ts";
import {
  isReasoningModel,
  openaiClient,
  outputFormat,
  samplingOf,
  sentThrough,
  toolChoiceOf,
} from "./openai-client.ts";
import type { ModelEvent, ModelRequest, Provider } from "./provider.ts";
import { asPlainObject } from "./schemas/json-schema.ts";
import { finishReason } from "./wire.ts";

export { embed } from "./openai-client.ts";

// What compatible servers add.
type Detail = { type: string; index?: number; text?: string; summary?: string; signature?: string; data?: string };
type Counts = Partial<CompletionUsage> & { prompt_cache_hit_tokens?: number; cached_tokens?: number };
interface Delta {
  content?: string | null | { type: string; text?: string; thinking?: { text?: string }[] }[];
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallPiece[] | null;
}

function toUsage(usage: Counts): Usage {
  const { prompt_tokens: inputTokens = 0, completion_tokens: completion = 0, prompt_tokens_details: cache } = usage;
  const reasoningTokens = usage.completion_tokens_details?.reasoning_tokens ?? null;
  // xAI leaves reasoning out of completion_tokens, which shows in the total.
  const apart = reasoningTokens && usage.total_tokens === inputTokens + completion + reasoningTokens;
  return {
    inputTokens,
    outputTokens: completion + (apart ? reasoningTokens : 0),
    cacheReadTokens: cache?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? null,
    cacheWriteTokens: cache?.cache_write_tokens ?? null,
    reasoningTokens,
  };
}

function* deltaEvents({ content, refusal, reasoning_content, reasoning }: Delta): Generator<ModelEvent> {
  // Some servers send both fields, with the same text.
  const thought = reasoning_content || reasoning;
  if (thought) yield { type: "reasoning", delta: thought };
  if (refusal) yield { type: "text", delta: refusal };
  for (const piece of typeof content === "string" ? [{ text: content, thinking: [] }] : (content ?? [])) {
    if (piece.text) yield { type: "text", delta: piece.text };
    for (const { text } of piece.thinking ?? []) if (text) yield { type: "reasoning", delta: text };
  }
}

/** OpenRouter streams a reasoning block in pieces, and wants it back whole. */
function addToDetails(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  if (!last || last.type !== piece.type || last.index !== piece.index || piece.data) return void details.push(piece);
  for (const key of ["text", "summary", "signature"] as const)
    if (piece[key]) last[key] = (last[key] ?? "") + piece[key];
}

function toBody(request: ModelRequest, traits: Traits): ChatCompletionCreateParamsStreaming {
  const { model } = request;
  const tools = request.tools.map(({ name, description, inputSchema, strict }) => ({
    type: "function" as const,
    function: { name, description, parameters: asPlainObject(inputSchema), strict },
  }));
  const format = outputFormat(request);
  return {
    model,
    messages: toChatMessages(request, traits),
    ...(tools.length > 0 && { tools, tool_choice: toolChoiceOf(request, traits) }),
    [traits.maxTokensField ?? (isReasoningModel(model) ? "max_completion_tokens" : "max_tokens")]:
      request.maxOutputTokens,
    reasoning_effort: request.reasoningEffort,
    ...samplingOf(request),
    [traits.mistralHistory ? "random_seed" : "seed"]: request.seed,
    response_format: format && { type: "json_schema", json_schema: format },
    prompt_cache_key: traits.promptCache ? request.cacheKey : undefined,
    stream: true,
    stream_options: { include_usage: true },
  };
}

export const stream: Provider = async function* (settings, request, transport) {
  const body = toBody(request, traitsOf(settings, request.model));
  const chunks = await openaiClient(settings).chat.completions.create(body, sentThrough(transport));

  const calls: Call[] = [];
  const details: Detail[] = [];
  let vendorReason: string | null = null;
  let usage: Usage | null = null;
  for await (const chunk of chunks) {
    const choice: { delta?: Delta; finish_reason?: string | null; usage?: Counts } = chunk.choices?.[0] ?? {};
    const counts = chunk.usage ?? choice.usage;
    if (counts) usage = toUsage(counts);
    vendorReason = choice.finish_reason || vendorReason;
    if (!choice.delta) continue;
    for (const event of deltaEvents(choice.delta)) yield event;
    for (const piece of choice.delta.reasoning_details ?? []) addToDetails(details, piece);
    for (const piece of choice.delta.tool_calls ?? []) addToCalls(calls, piece);
  }
  if (!vendorReason && !/^data: ?\[DONE\]/m.test(transport.tail())) return;
  const reason = finishReason(vendorReason);
  if (details.some(({ signature, data }) => signature || data)) {
    yield { type: "signature", of: "reasoning", signature: JSON.stringify(details) };
  }
  yield* calls;
  yield { type: "finish", reason, vendorReason, usage };
};
