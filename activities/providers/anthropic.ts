import Anthropic from "@anthropic-ai/sdk";
import type { Usage } from "../../schema/turn.ts";
import { toBody } from "./anthropic-request.ts";
import { asksForCache } from "./prompt-cache.ts";
import type { Provider, ToolCallEvent } from "./provider.ts";
import { finishReason, withOnlyHeaders } from "./wire.ts";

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

export const stream: Provider = async function* (settings, request, { signal, fetch }) {
  const { baseUrl, apiKey } = settings;
  const body = toBody(request, asksForCache(settings, request, true));
  // Without a key, the SDK would read profile files.
  const client = new Anthropic({
    baseURL: baseUrl,
    apiKey: "set below",
    authToken: null,
    maxRetries: 0,
    logLevel: "off",
    openTelemetry: false,
    fetch: withOnlyHeaders(fetch, { "anthropic-version": "2023-06-01", ...(apiKey && { "x-api-key": apiKey }) }),
  });

  const calls = new Map<number, ToolCallEvent & { whole: unknown }>();
  let usage: Partial<Anthropic.Usage> | undefined;
  let vendorReason: string | null = null;
  let signature = "";
  let inBlock = false;
  for await (const event of await client.messages.create(body, { signal })) {
    if (event.type === "message_start") usage = event.message.usage;
    else if (event.type === "content_block_start") {
      inBlock = true;
      const block = event.content_block;
      if (block.type === "tool_use") {
        calls.set(event.index, {
          type: "tool_call",
          vendorId: block.id,
          name: block.name,
          arguments: "",
          whole: block.input,
        });
      } else if (block.type === "redacted_thinking") {
        yield { type: "signature", of: "reasoning", signature: block.data, redacted: true };
      } else if (block.type === "text" && block.text) yield { type: "text", delta: block.text };
    } else if (event.type === "content_block_delta") {
      const { delta } = event;
      if (delta.type === "text_delta") yield { type: "text", delta: delta.text };
      else if (delta.type === "thinking_delta") yield { type: "reasoning", delta: delta.thinking };
      else if (delta.type === "signature_delta") signature += delta.signature;
      else if (delta.type === "input_json_delta" && calls.has(event.index)) {
        calls.get(event.index)!.arguments += delta.partial_json;
      }
    } else if (event.type === "content_block_stop") {
      inBlock = false;
      if (signature) yield { type: "signature", of: "reasoning", signature };
      signature = "";
    } else if (event.type === "message_delta") {
      vendorReason = event.delta.stop_reason;
      // The counts are repeated, not added, and the last one wins.
      const counts = Object.entries(event.usage ?? {}).filter(([, count]) => count !== null);
      if (counts.length > 0) usage = { ...usage, ...Object.fromEntries(counts) };
    } else if (event.type === "message_stop") {
      const reason = finishReason(vendorReason);
      // A gateway that loses its upstream may still close the message.
      if (inBlock && reason === "unknown") return;
      // Some gateways give the input whole, at the start of its block.
      for (const { whole, ...call } of calls.values())
        yield { ...call, arguments: call.arguments || JSON.stringify(whole ?? {}) };
      yield { type: "finish", reason, vendorReason, usage: usage ? toUsage(usage) : null };
    }
  }
};
