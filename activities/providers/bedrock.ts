import { ConverseStreamCommand, InvokeModelCommand, type TokenUsage } from "@aws-sdk/client-bedrock-runtime";
import type { Usage } from "../../schema/turn.ts";
import { bedrockClient } from "./bedrock-client.ts";
import { toConverse } from "./bedrock-request.ts";
import type { Embedder, Provider, ToolCallEvent } from "./provider.ts";
import { finishReason } from "./wire.ts";

function toUsage({
  inputTokens = 0,
  outputTokens = 0,
  cacheReadInputTokens,
  cacheWriteInputTokens,
}: TokenUsage): Usage {
  return {
    inputTokens: inputTokens + (cacheReadInputTokens ?? 0) + (cacheWriteInputTokens ?? 0),
    outputTokens,
    cacheReadTokens: cacheReadInputTokens ?? null,
    cacheWriteTokens: cacheWriteInputTokens ?? null,
    reasoningTokens: null,
  };
}

export const stream: Provider = async function* (settings, request, transport) {
  const response = await bedrockClient(settings, transport).send(
    new ConverseStreamCommand(toConverse(request, settings)),
  );
  const calls = new Map<number | undefined, ToolCallEvent>();
  let vendorReason: string | undefined;
  let usage: Usage | null = null;
  let signature = "";
  for await (const {
    contentBlockStart,
    contentBlockDelta,
    contentBlockStop,
    messageStop,
    metadata,
  } of response.stream ?? []) {
    const started = contentBlockStart?.start?.toolUse;
    if (started) {
      calls.set(contentBlockStart.contentBlockIndex, {
        type: "tool_call",
        vendorId: started.toolUseId,
        name: started.name ?? "",
        arguments: "",
      });
    }
    const { text, toolUse, reasoningContent: reasoning } = contentBlockDelta?.delta ?? {};
    const call = toolUse && calls.get(contentBlockDelta!.contentBlockIndex);
    if (call) call.arguments += toolUse.input ?? "";
    if (text) yield { type: "text", delta: text };
    if (reasoning?.text) yield { type: "reasoning", delta: reasoning.text };
    if (reasoning?.redactedContent) {
      yield {
        type: "signature",
        of: "reasoning",
        signature: Buffer.from(reasoning.redactedContent).toString("base64"),
        redacted: true,
      };
    }
    signature += reasoning?.signature ?? "";
    if (contentBlockStop && signature) {
      yield { type: "signature", of: "reasoning", signature };
      signature = "";
    }
    vendorReason = messageStop?.stopReason ?? vendorReason;
    if (metadata?.usage) usage = toUsage(metadata.usage);
  }
  if (!vendorReason) return;
  const reason = finishReason(vendorReason);
  yield* calls.values();
  yield { type: "finish", reason, vendorReason, usage };
};

/** Each family has a body of its own. Cohere's takes many texts, and Titan's one. */
export const embed: Embedder = async (settings, { model: modelId, input, dimensions }, transport) => {
  const client = bedrockClient(settings, transport);
  async function invoke<Answer>(body: object): Promise<Answer> {
    const command = new InvokeModelCommand({ modelId, contentType: "application/json", body: JSON.stringify(body) });
    return JSON.parse((await client.send(command)).body.transformToString());
  }
  if (modelId.includes("cohere.")) {
    const body = {
      texts: input,
      input_type: "search_document",
      embedding_types: ["float"],
      output_dimension: dimensions,
    };
    return { vectors: (await invoke<{ embeddings: { float: number[][] } }>(body)).embeddings.float, inputTokens: null };
  }
  const result = { vectors: [] as number[][], inputTokens: 0 };
  for (const inputText of input) {
    const answer = await invoke<{ embedding: number[]; inputTextTokenCount: number }>({ inputText, dimensions });
    result.vectors.push(answer.embedding);
    result.inputTokens += answer.inputTextTokenCount;
  }
  return result;
};
