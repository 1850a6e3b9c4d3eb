import type Anthropic from "@anthropic-ai/sdk";
import { thinkingSettings } from "./anthropic-thinking.ts";
import { breakpoints } from "./prompt-cache.ts";
import type { ModelRequest, PromptPart } from "./provider.ts";
import { asPlainObject } from "./schemas/json-schema.ts";
import { toStrictSchema } from "./schemas/strict.ts";
import { isImage } from "./wire.ts";

export function toBlocks(part: PromptPart): Anthropic.ContentBlockParam[] {
  switch (part.type) {
    case "text":
      return part.text.trim() ? [{ type: "text", text: part.text }] : [];
    case "reasoning":
      if (!part.signature) return [];
      if (part.redacted) return [{ type: "redacted_thinking", data: part.signature }];
      return [{ type: "thinking", thinking: part.text, signature: part.signature }];
    case "file": {
      const source = { type: "base64", media_type: part.mediaType, data: part.data };
      return [{ type: isImage(part) ? "image" : "document", source } as Anthropic.ContentBlockParam];
    }
    case "tool_call":
      return [{ type: "tool_use", id: part.callId, name: part.name, input: part.input }];
    case "tool_result":
      return [{ type: "tool_result", tool_use_id: part.callId, content: part.output, is_error: part.status !== "ok" }];
  }
}

export function toBody(request: ModelRequest, cached: boolean): Anthropic.MessageCreateParamsStreaming {
  const { thinking, effort, maxTokens, temperature, topP, messages } = thinkingSettings(request);
  const tools = request.tools.map(({ name, description, inputSchema, strict }) => ({
    name,
    description,
    input_schema: asPlainObject(inputSchema) as Anthropic.Tool.InputSchema,
    strict,
  }));
  const schema = request.outputSchema && toStrictSchema(request.outputSchema, { requireAll: false });
  const sent = messages.map(({ role, parts }) => ({
    role: role === "assistant" ? role : ("user" as const),
    content: parts.flatMap(toBlocks),
  }));
  const system = [{ type: "text" as const, text: request.system }].filter(({ text }) => text.trim());
  // Sessions share their tools even where their system prompts differ.
  const ends = cached ? [tools, system, ...breakpoints(sent).map(({ content }) => content)] : [];
  for (const blocks of ends) Object.assign(blocks.at(-1) ?? {}, { cache_control: { type: "ephemeral" } });
  return {
    model: request.model,
    max_tokens: maxTokens,
    system: system.length > 0 ? system : undefined,
    messages: sent,
    ...(tools.length > 0 && { tools, ...(request.toolChoice === "none" && { tool_choice: { type: "none" } }) }),
    thinking,
    ...(temperature !== undefined && { temperature }),
    ...(topP !== undefined && { top_p: topP }),
    ...((effort || schema) && { output_config: { effort, format: schema && { type: "json_schema", schema } } }),
    stream: true,
  };
}
