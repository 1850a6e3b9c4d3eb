import OpenAI from "openai";
import type { ChatCompletionChunk, ChatCompletionMessageParam, CompletionUsage } from "openai/resources";
import { partsOf, textOf } from "../../schema/message.ts";
import type { Usage } from "../../schema/turn.ts";
import type { FinishReason, ModelEvent, PromptMessage, Provider } from "./provider.ts";

/** What compatible servers add to a delta. */
type Delta = Omit<ChatCompletionChunk.Choice.Delta, "content"> & {
  content?: string | null | { type: string; text?: string; thinking?: { text?: string }[] }[];
  reasoning_content?: string | null;
  reasoning?: string | null;
};

type Call = Extract<ModelEvent, { type: "tool_call" }> & { index?: number };

const finishReasons: Record<string, FinishReason> = { length: "length", content_filter: "content_filter" };

function toMessages({ role, parts }: PromptMessage): ChatCompletionMessageParam[] {
  if (role === "user") return [{ role, content: textOf(parts, "\n\n") }];
  if (role === "tool") {
    return partsOf(parts, "tool_result").map(({ callId, output }) => ({ role, tool_call_id: callId, content: output }));
  }
  const calls = partsOf(parts, "tool_call").map(({ callId, name, input }) => ({
    id: callId,
    type: "function" as const,
    function: { name, arguments: JSON.stringify(input) },
  }));
  return [{ role, content: textOf(parts) || null, ...(calls.length > 0 && { tool_calls: calls }) }];
}

function toUsage(usage: CompletionUsage): Usage {
  const reasoningTokens = usage.completion_tokens_details?.reasoning_tokens ?? null;
  // xAI leaves reasoning out of completion_tokens, which shows in the total.
  const apart =
    reasoningTokens && usage.total_tokens === usage.prompt_tokens + usage.completion_tokens + reasoningTokens;
  return {
    inputTokens: usage.prompt_tokens,
    outputTokens: usage.completion_tokens + (apart ? reasoningTokens : 0),
    cacheReadTokens: usage.prompt_tokens_details?.cached_tokens ?? null,
    cacheWriteTokens: usage.prompt_tokens_details?.cache_write_tokens ?? null,
    reasoningTokens,
  };
}

function* deltaEvents({ content, refusal, reasoning_content, reasoning }: Delta): Generator<ModelEvent> {
  // Some servers send both fields, with the same text.
  const thought = reasoning_content || reasoning;
  if (thought) yield { type: "reasoning", delta: thought };
  if (refusal) yield { type: "text", delta: refusal };
  if (typeof content === "string") yield { type: "text", delta: content };
  else {
    for (const piece of content ?? []) {
      if (piece.text) yield { type: "text", delta: piece.text };
      for (const { text } of piece.thinking ?? []) if (text) yield { type: "reasoning", delta: text };
    }
  }
}

/** `index` may be missing or shared between calls, so a new id is what starts a new call. */
function addToCalls(calls: Call[], { index, id, function: piece }: ChatCompletionChunk.Choice.Delta.ToolCall): void {
  let call = calls.findLast((each) => each.index === index);
  if (!call || (id && call.vendorId && id !== call.vendorId)) {
    calls.push((call = { type: "tool_call", index, name: "", arguments: "" }));
  }
  call.vendorId ||= id;
  call.name ||= piece?.name ?? "";
  call.arguments += piece?.arguments ?? "";
}

export const stream: Provider = async function* ({ baseUrl, apiKey }, request, { signal, fetch }) {
  // Every option is given, or the SDK would fill it from the environment.
  const client = new OpenAI({
    baseURL: baseUrl ?? "https://api.openai.com/v1",
    apiKey: apiKey ?? "none",
    adminAPIKey: null,
    organization: null,
    project: null,
    maxRetries: 0,
    logLevel: "off",
    fetch,
  });
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    type: "function" as const,
    function: { name, description, parameters: inputSchema },
  }));
  const chunks = await client.chat.completions.create(
    {
      model: request.model,
      messages: [
        ...(request.system ? [{ role: "system" as const, content: request.system }] : []),
        ...request.messages.flatMap(toMessages),
      ],
      ...(tools.length > 0 && { tools, ...(request.toolChoice === "none" && { tool_choice: "none" as const }) }),
      // OpenAI's reasoning models refuse max_tokens, and some compatible servers know nothing else.
      [baseUrl ? "max_tokens" : "max_completion_tokens"]: request.maxOutputTokens,
      stream: true,
      stream_options: { include_usage: true },
    },
    { signal },
  );

  const calls: Call[] = [];
  let vendorReason: string | null = null;
  let usage: Usage | null = null;
  for await (const chunk of chunks) {
    if (chunk.usage) usage = toUsage(chunk.usage);
    const choice = chunk.choices?.[0];
    vendorReason = choice?.finish_reason || vendorReason;
    if (!choice?.delta) continue;
    yield* deltaEvents(choice.delta);
    for (const piece of choice.delta.tool_calls ?? []) addToCalls(calls, piece);
  }
  // Some servers send no finish reason. Their usage then marks the end.
  if (!vendorReason && !usage) return;
  yield* calls;
  yield { type: "finish", reason: finishReasons[vendorReason ?? ""] ?? "stop", vendorReason, usage };
};
