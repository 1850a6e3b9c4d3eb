import { type GenerateContentResponseUsageMetadata, GoogleGenAI, type Part as GeminiPart } from "@google/genai";
import type { ProviderConfig } from "../../schema/config.ts";
import type { Usage } from "../../schema/turn.ts";
import { toParameters } from "./gemini-request.ts";
import type { Embedder, ModelEvent, Provider } from "./provider.ts";
import { finishReason } from "./wire.ts";

const toUsage = (usage: GenerateContentResponseUsageMetadata): Usage => ({
  inputTokens: usage.promptTokenCount ?? 0,
  outputTokens: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
  cacheReadTokens: usage.cachedContentTokenCount ?? null,
  cacheWriteTokens: null,
  reasoningTokens: usage.thoughtsTokenCount ?? null,
});

function* partEvents({ functionCall, text, thought, thoughtSignature: signature }: GeminiPart): Generator<ModelEvent> {
  if (functionCall) {
    const { id, name = "", args = {} } = functionCall;
    yield { type: "tool_call", vendorId: id, name, arguments: JSON.stringify(args), signature };
    return;
  }
  const type = thought ? "reasoning" : "text";
  if (text) yield { type, delta: text };
  if (signature) yield { type: "signature", of: type, signature };
}

export function newClient(settings: ProviderConfig, fetch?: typeof globalThis.fetch): GoogleGenAI {
  const { preset, baseUrl, apiKey, credentials, project, region: location = "global" } = settings;
  const vertexai = preset === "vertex";
  // Without a key, the SDK asks a cloud metadata service for credentials, so that has to be asked for.
  const signIn =
    vertexai && credentials === "default"
      ? { googleAuthOptions: { projectId: project } }
      : { apiKey: apiKey || "none" };
  const httpOptions = { baseUrl, apiVersion: vertexai ? "v1" : "v1beta", ...(fetch && { fetch }) };
  return new GoogleGenAI({ vertexai, httpOptions, ...signIn, ...(vertexai && project && { project, location }) });
}

/** A client keeps its access token from call to call. */
const clients = new WeakMap<ProviderConfig, GoogleGenAI>();

function modelsOf(settings: ProviderConfig): GoogleGenAI["models"] {
  if (!clients.has(settings)) clients.set(settings, newClient(settings));
  return clients.get(settings)!.models;
}

export const stream: Provider = async function* (settings, request, transport) {
  const chunks = await modelsOf(settings).generateContentStream(toParameters(request, transport));
  let vendorReason: string | undefined;
  let usage: Usage | null = null;
  let promptBlocked = false;
  for await (const chunk of chunks) {
    const candidate = chunk.candidates?.[0];
    if (chunk.usageMetadata?.promptTokenCount !== undefined) usage = toUsage(chunk.usageMetadata);
    promptBlocked ||= Boolean(chunk.promptFeedback?.blockReason);
    vendorReason = candidate?.finishReason ?? chunk.promptFeedback?.blockReason ?? vendorReason;
    for (const part of candidate?.content?.parts ?? []) yield* partEvents(part);
  }
  if (!vendorReason) return;
  yield { type: "finish", reason: promptBlocked ? "content_filter" : finishReason(vendorReason), vendorReason, usage };
};

export const embed: Embedder = async (settings, { model, input, dimensions }, { signal, fetch }) => {
  const { embeddings = [] } = await modelsOf(settings).embedContent({
    model,
    contents: input.map((text) => ({ role: "user", parts: [{ text }] })),
    config: { outputDimensionality: dimensions, abortSignal: signal, httpOptions: { fetch } },
  });
  return { vectors: embeddings.map(({ values = [] }) => values), inputTokens: null };
};
