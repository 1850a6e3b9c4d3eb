import type { Tracing } from "../../infra/telemetry/tracer.ts";
import { tracing } from "../../infra/telemetry/tracing.ts";
import { ModelError } from "../providers/failure.ts";
import type { ModelEvent, ModelRequest, PromptPart } from "../providers/provider.ts";
import type { ResolvedModel } from "../routing/models.ts";

const providerNames: Record<string, string> = {
  "openai-chat": "openai",
  "openai-responses": "openai",
  gemini: "gcp.gemini",
  bedrock: "aws.bedrock",
};

/** In the shape of the GenAI conventions. A file's bytes and signatures are left out. */
function describePart(part: PromptPart): object {
  if (part.type === "tool_call") return { type: part.type, id: part.callId, name: part.name, arguments: part.input };
  if (part.type === "tool_result") return { type: "tool_call_response", id: part.callId, response: part.output };
  return "text" in part ? { type: part.type, content: part.text } : { type: part.type };
}

const sentContent = ({ system, messages }: ModelRequest) => ({
  "gen_ai.system_instructions": JSON.stringify([{ type: "text", content: system }]),
  "gen_ai.input.messages": JSON.stringify(
    messages.map(({ role, parts }) => ({ role, parts: parts.map(describePart) })),
  ),
});

async function* traced(
  { start, end, capturesContent }: Tracing,
  { ref, name, provider }: ResolvedModel,
  request: ModelRequest,
  events: AsyncIterable<ModelEvent>,
): AsyncGenerator<ModelEvent> {
  const span = start(`chat ${name}`, {
    kind: "CLIENT",
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": providerNames[provider.protocol] ?? provider.protocol,
      "gen_ai.request.model": name,
      "gen_ai.request.max_tokens": request.maxOutputTokens,
      "gen_ai.request.temperature": request.temperature,
      "server.address": URL.parse(provider.baseUrl ?? "")?.hostname,
      "perdure.model": ref,
      ...(capturesContent && sentContent(request)),
    },
  });
  let [text, errorType]: [string, string | null] = ["", "interrupted"];
  const calls: object[] = [];
  try {
    for await (const event of events) {
      if (capturesContent && event.type === "text") text += event.delta;
      if (event.type === "tool_call") calls.push({ type: event.type, name: event.name, arguments: event.arguments });
      if (event.type === "finish") {
        const reason = event.reason === "stop" && calls.length > 0 ? "tool_call" : event.reason;
        const parts = [...(text ? [{ type: "text", content: text }] : []), ...calls];
        errorType = null;
        span.setAttributes({
          "gen_ai.response.finish_reasons": [reason],
          "gen_ai.usage.input_tokens": event.usage?.inputTokens,
          "gen_ai.usage.output_tokens": event.usage?.outputTokens,
          "gen_ai.usage.cache_read.input_tokens": event.usage?.cacheReadTokens ?? undefined,
          "gen_ai.usage.cache_creation.input_tokens": event.usage?.cacheWriteTokens ?? undefined,
          ...(capturesContent && {
            "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts, finish_reason: reason }]),
          }),
        });
      }
      yield event;
    }
  } catch (error) {
    if (error instanceof ModelError) errorType = error.reason;
    throw error;
  } finally {
    end(span, errorType);
  }
}

export const traceModel = (model: ResolvedModel, request: ModelRequest, events: AsyncIterable<ModelEvent>) =>
  tracing ? traced(tracing, model, request, events) : events;
