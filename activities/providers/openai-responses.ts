import { APIError } from "openai";
import type { Responses } from "openai/resources";
import { type Traits, traitsOf } from "../../schema/config/providers.ts";
import type { Usage } from "../../schema/turn.ts";
import { openaiClient, outputFormat, samplingOf, sentThrough, toolChoiceOf } from "./openai-client.ts";
import { toInput } from "./openai-responses-input.ts";
import { OutputItems } from "./openai-responses-items.ts";
import type { ModelEvent, ModelRequest, Provider } from "./provider.ts";
import { asPlainObject } from "./schemas/json-schema.ts";
import { finishReason } from "./wire.ts";

export { embed } from "./openai-client.ts";

const toUsage = (usage: Responses.ResponseUsage): Usage => ({
  inputTokens: usage.input_tokens,
  outputTokens: usage.output_tokens,
  cacheReadTokens: usage.input_tokens_details?.cached_tokens ?? null,
  cacheWriteTokens: usage.input_tokens_details?.cache_write_tokens ?? null,
  reasoningTokens: usage.output_tokens_details?.reasoning_tokens ?? null,
});

function toBody(request: ModelRequest, traits: Traits): Responses.ResponseCreateParamsStreaming {
  const { model, reasoningEffort: effort, maxOutputTokens } = request;
  const tools = request.tools.map(({ name, description, inputSchema, strict = false }) => ({
    type: "function" as const,
    name,
    description,
    parameters: asPlainObject(inputSchema),
    strict,
  }));
  const format = outputFormat(request);
  // These models refuse every field about reasoning.
  const reasons = !/^(gpt-[34]|chatgpt)/.test(model);
  return {
    model,
    instructions: request.system || undefined,
    input: toInput(request.messages, traits.reasoningField !== "none"),
    ...(tools.length > 0 && { tools, tool_choice: toolChoiceOf(request, traits) }),
    max_output_tokens: maxOutputTokens && Math.max(maxOutputTokens, 16),
    ...samplingOf(request),
    text: format && { format: { type: "json_schema", ...format } },
    ...(reasons && { include: ["reasoning.encrypted_content"], reasoning: effort && { effort, summary: "auto" } }),
    prompt_cache_key: traits.promptCache ? request.cacheKey : undefined,
    store: false,
    stream: true,
  };
}

function toFinish({ status, incomplete_details, usage }: Responses.Response, cut: boolean, whole: boolean): ModelEvent {
  const vendorReason = incomplete_details?.reason ?? status ?? null;
  let reason = cut && !incomplete_details?.reason ? "length" : finishReason(vendorReason);
  if (reason === "stop" || reason === "unknown") reason = cut ? "length" : whole ? reason : "unknown";
  return { type: "finish", reason, vendorReason, usage: usage ? toUsage(usage) : null };
}

export const stream: Provider = async function* (settings, request, transport) {
  const body = toBody(request, traitsOf(settings, request.model));
  const items = new OutputItems();
  for await (const event of await openaiClient(settings).responses.create(body, sentThrough(transport))) {
    switch (event.type) {
      case "response.output_item.added":
        items.add(event.output_index, event.item);
        break;
      case "response.reasoning_summary_part.added":
        if (items.at(event.output_index).streamed) yield { type: "reasoning", delta: "\n\n" };
        break;
      case "response.output_text.delta":
      case "response.refusal.delta":
      case "response.reasoning_text.delta":
      case "response.reasoning_summary_text.delta":
        items.at(event.output_index).streamed = true;
        yield { type: event.type.includes("reasoning") ? "reasoning" : "text", delta: event.delta };
        break;
      case "response.function_call_arguments.delta": {
        const call = items.at(event.output_index);
        call.arguments = (call.arguments ?? "") + event.delta;
        break;
      }
      case "response.function_call_arguments.done":
        items.at(event.output_index).arguments = event.arguments;
        break;
      case "response.output_item.done":
        yield* items.close(items.at(event.output_index, event.item.type), event.item);
        break;
      case "error":
        throw new APIError(undefined, event, undefined, undefined);
      case "response.failed":
        throw new APIError(undefined, event.response.error ?? undefined, "The response failed.", undefined);
      case "response.completed":
      case "response.incomplete":
        yield* items.closeRest(event.response.output ?? []);
        yield toFinish(event.response, event.type === "response.incomplete", items.whole);
        break;
      default:
    }
  }
};
