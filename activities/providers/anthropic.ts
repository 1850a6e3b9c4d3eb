import Anthropic from "@anthropic-ai/sdk";
import type { Part } from "../../schema/message.ts";
import type { Usage } from "../../schema/turn.ts";
import type { FinishReason, ModelEvent, Provider } from "./provider.ts";

const defaultMaxTokens = 16_384;

const finishReasons: Record<string, FinishReason> = {
  max_tokens: "length",
  model_context_window_exceeded: "length",
  refusal: "content_filter",
};

function toBlocks(part: Part): Anthropic.ContentBlockParam[] {
  switch (part.type) {
    case "text":
      return part.text.trim() ? [{ type: "text", text: part.text }] : [];
    case "reasoning":
      if (!part.signature) return [];
      if (part.redacted) return [{ type: "redacted_thinking", data: part.signature }];
      return [{ type: "thinking", thinking: part.text, signature: part.signature }];
    case "tool_call":
      return [{ type: "tool_use", id: part.callId, name: part.name, input: part.input }];
    case "tool_result":
      return [{ type: "tool_result", tool_use_id: part.callId, content: part.output, is_error: part.status !== "ok" }];
  }
}

function toUsage(usage: Partial<Anthropic.Usage>): Usage {
  const [read, written] = [usage.cache_read_input_tokens ?? null, usage.cache_creation_input_tokens ?? null];
  return {
    inputTokens: (usage.input_tokens ?? 0) + (read ?? 0) + (written ?? 0),
    outputTokens: usage.output_tokens ?? 0,
    cacheReadTokens: read,
    cacheWriteTokens: written,
    reasoningTokens: usage.output_tokens_details?.thinking_tokens ?? null,
  };
}

export const stream: Provider = async function* ({ baseUrl, apiKey }, request, { signal, fetch }) {
  // Every option is given, or the SDK would fill it from the environment or from profile files.
  const client = new Anthropic({
    baseURL: baseUrl ?? "https://api.anthropic.com",
    apiKey: apiKey ?? "none",
    authToken: null,
    maxRetries: 0,
    logLevel: "off",
    openTelemetry: false,
    fetch,
  });
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: inputSchema as Anthropic.Tool.InputSchema,
  }));
  const events = await client.messages.create(
    {
      model: request.model,
      max_tokens: request.maxOutputTokens ?? defaultMaxTokens,
      system: request.system || undefined,
      messages: request.messages.map(({ role, parts }) => ({
        role: role === "assistant" ? role : "user",
        content: parts.flatMap(toBlocks),
      })),
      ...(tools.length > 0 && { tools, ...(request.toolChoice === "none" && { tool_choice: { type: "none" } }) }),
      stream: true,
    },
    { signal },
  );

  const calls = new Map<number, Extract<ModelEvent, { type: "tool_call" }>>();
  let usage: Partial<Anthropic.Usage> = {};
  let vendorReason: string | null = null;
  for await (const event of events) {
    if (event.type === "message_start") usage = event.message.usage;
    else if (event.type === "content_block_start") {
      const block = event.content_block;
      if (block.type === "tool_use") {
        calls.set(event.index, { type: "tool_call", vendorId: block.id, name: block.name, arguments: "" });
      } else if (block.type === "redacted_thinking") {
        yield { type: "signature", of: "reasoning", signature: block.data, redacted: true };
      }
    } else if (event.type === "content_block_delta") {
      const { delta } = event;
      if (delta.type === "text_delta") yield { type: "text", delta: delta.text };
      else if (delta.type === "thinking_delta") yield { type: "reasoning", delta: delta.thinking };
      else if (delta.type === "signature_delta")
        yield { type: "signature", of: "reasoning", signature: delta.signature };
      else if (delta.type === "input_json_delta" && calls.has(event.index)) {
        calls.get(event.index)!.arguments += delta.partial_json;
      }
    } else if (event.type === "content_block_stop" && calls.has(event.index)) yield calls.get(event.index)!;
    else if (event.type === "message_delta") {
      vendorReason = event.delta.stop_reason;
      // The counts are repeated, not added, and the last one wins.
      usage = {
        ...usage,
        ...Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, count]) => count !== null)),
      };
    } else if (event.type === "message_stop") {
      yield {
        type: "finish",
        reason: finishReasons[vendorReason ?? ""] ?? "stop",
        vendorReason,
        usage: toUsage(usage),
      };
    }
  }
};
