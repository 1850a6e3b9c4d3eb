import type {
  ContentBlock,
  ConverseStreamRequest,
  ImageFormat,
  Message,
  SystemContentBlock,
  Tool,
} from "@aws-sdk/client-bedrock-runtime";
import type { ProviderConfig } from "../../schema/config.ts";
import { partsOf } from "../../schema/message.ts";
import { thinkingSettings } from "./anthropic-thinking.ts";
import { breakpoints, asksForCache } from "./prompt-cache.ts";
import type { ModelRequest, PromptMessage, PromptPart, ToolSpec } from "./provider.ts";
import { asPlainObject } from "./schemas/json-schema.ts";
import { toStrictSchema } from "./schemas/strict.ts";
import { isImage } from "./wire.ts";

type Document = ConverseStreamRequest["additionalModelRequestFields"];

function toBlocks(part: PromptPart, claude: boolean): ContentBlock[] {
  switch (part.type) {
    case "text":
      return part.text.trim() ? [{ text: part.text }] : [];
    case "reasoning": {
      const { text, signature, redacted } = part;
      if (signature && redacted) return [{ reasoningContent: { redactedContent: Buffer.from(signature, "base64") } }];
      // Claude refuses reasoning without a signature. Other models give none.
      return signature || !claude ? [{ reasoningContent: { reasoningText: { text, signature } } }] : [];
    }
    case "file": {
      const source = { bytes: Buffer.from(part.data!, "base64") };
      if (isImage(part)) return [{ image: { format: part.mediaType.slice("image/".length) as ImageFormat, source } }];
      // A name must be unique and hold almost no punctuation, and a document needs text beside it.
      return [
        { text: `[The file ${JSON.stringify(part.name ?? "document.pdf")}:]` },
        { document: { format: "pdf", name: part.blobId, source } },
      ];
    }
    case "tool_call":
      return [{ toolUse: { toolUseId: part.callId, name: part.name, input: part.input as Document } }];
    case "tool_result": {
      const text = part.output.trim() ? part.output : "(no output)";
      return [
        {
          toolResult: {
            toolUseId: part.callId,
            content: [{ text }],
            ...(claude && part.status !== "ok" && { status: "error" }),
          },
        },
      ];
    }
  }
}

/** The two roles must take turns. */
function toMessages(messages: PromptMessage[], claude: boolean): Message[] {
  const merged: Message[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const content = message.parts.flatMap((part) => toBlocks(part, claude));
    if (merged.at(-1)?.role === role) merged.at(-1)!.content!.push(...content);
    else merged.push({ role, content });
  }
  return merged;
}

/** Converse has no way to forbid calls, and wants tools whenever the history has any. */
function toTools({ tools, toolChoice, messages }: ModelRequest): Tool[] {
  const called = new Set(messages.flatMap(({ parts }) => partsOf(parts, "tool_call").map(({ name }) => name)));
  if (toolChoice === "none" && called.size === 0) return [];
  const gone = [...called].map((name): ToolSpec => ({
    name,
    description: "No longer available.",
    inputSchema: { type: "object" },
  }));
  return (tools.length > 0 ? tools : gone).map(({ name, description, inputSchema, strict }) => ({
    toolSpec: {
      name,
      description: description || undefined,
      inputSchema: { json: asPlainObject(inputSchema) as Document & {} },
      strict,
    },
  }));
}

function settingsOf(request: ModelRequest, claude: boolean) {
  if (claude) {
    const { thinking, effort, ...rest } = thinkingSettings(request);
    return { ...rest, fields: thinking && { thinking, ...(effort && { output_config: { effort } }) } };
  }
  const { model, messages, maxOutputTokens: maxTokens, temperature, topP, reasoningEffort: effort } = request;
  const nova = { reasoningConfig: { type: "enabled", maxReasoningEffort: effort } };
  const fields =
    effort && effort !== "none" ? (model.includes("nova") ? nova : { reasoning_effort: effort }) : undefined;
  return { messages, maxTokens, temperature, topP, fields };
}

export function toConverse(request: ModelRequest, settings: ProviderConfig): ConverseStreamRequest {
  const claude = request.model.includes("claude");
  const { maxTokens, temperature, topP, fields, ...prepared } = settingsOf(request, claude);
  const messages = toMessages(prepared.messages, claude);
  const tools = toTools(request);
  const system: SystemContentBlock[] = request.system.trim() ? [{ text: request.system }] : [];
  // Other models refuse a cache point, and Nova takes none among the tools.
  if (asksForCache(settings, request, /claude-([a-z]+-\d|3-7|3-5-haiku)|nova/.test(request.model))) {
    const ends = [claude ? tools : [], system, ...breakpoints(messages).map(({ content }) => content!)];
    for (const blocks of ends) if (blocks.length > 0) blocks.push({ cachePoint: { type: "default" } });
  }
  const schema = request.outputSchema && toStrictSchema(request.outputSchema, { requireAll: false });
  return {
    modelId: request.model,
    system: system.length > 0 ? system : undefined,
    messages,
    toolConfig: tools.length > 0 ? { tools } : undefined,
    inferenceConfig: { maxTokens, temperature, topP },
    additionalModelRequestFields: fields as Document,
    outputConfig: schema && {
      textFormat: {
        type: "json_schema",
        structure: { jsonSchema: { name: "answer", schema: JSON.stringify(schema) } },
      },
    },
  };
}
