// What OpenAI's two protocols share.
import OpenAI from "openai";
import type { ProviderConfig } from "../../schema/config.ts";
import type { Traits } from "../../schema/config/providers.ts";
import type { Embedder, ModelRequest, Transport } from "./provider.ts";
import { toStrictSchema } from "./schemas/strict.ts";
import { bearer, withOnlyHeaders } from "./wire.ts";

const clients = new WeakMap<ProviderConfig, OpenAI>();

/** A client is slow to make, so a provider keeps one, and each request names its transport with `sentThrough`. */
export function openaiClient(settings: ProviderConfig): OpenAI {
  const fetch: typeof globalThis.fetch = (url, init) =>
    withOnlyHeaders((init as { transport: Transport }).transport.fetch, bearer(settings.apiKey))(url, init);
  if (!clients.has(settings)) {
    clients.set(
      settings,
      new OpenAI({ baseURL: settings.baseUrl, apiKey: "set above", maxRetries: 0, logLevel: "off", fetch }),
    );
  }
  return clients.get(settings)!;
}

export const sentThrough = (transport: Transport) => ({
  signal: transport.signal,
  fetchOptions: { transport } as object,
});

const reasoningModel = /^(gpt-([5-9]|\d\d\b(?!-turbo))|o\d)/;

/** OpenAI's reasoning models refuse `max_tokens`, and a temperature unless their reasoning is off. */
export const isReasoningModel = (model: string): boolean => reasoningModel.test(model);

export const samplingOf = ({ model, temperature, topP, reasoningEffort }: ModelRequest) =>
  isReasoningModel(model) && reasoningEffort !== "none" ? {} : { temperature, top_p: topP };

/** A model that always reasons refuses to be forced. */
export const toolChoiceOf = ({ toolChoice, mustCall }: ModelRequest, { reasoningRequired }: Traits) =>
  toolChoice === "none" ? toolChoice : mustCall && !reasoningRequired ? ("required" as const) : undefined;

/** It is strict only when that adds no nulls to the answer. OpenAI takes nothing but an object. */
export function outputFormat({ outputSchema: schema }: ModelRequest) {
  if (schema?.type !== "object") return undefined;
  const [all, some] = [true, false].map((requireAll) => toStrictSchema(schema, { requireAll }));
  const strict = all && JSON.stringify(all) === JSON.stringify(some) ? all : undefined;
  return { name: "answer", schema: strict ?? schema, strict: Boolean(strict) };
}

export const embed: Embedder = async (settings, { model, input, dimensions }, transport) => {
  // The SDK's default is base64, which some compatible servers ignore.
  const body = { model, input, dimensions, encoding_format: "float" as const };
  const { data, usage } = await openaiClient(settings).embeddings.create(body, sentThrough(transport));
  return {
    vectors: data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding),
    inputTokens: usage?.prompt_tokens ?? null,
  };
};
