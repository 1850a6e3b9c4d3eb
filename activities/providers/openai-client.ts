// What OpenAI's two protocols share.
import OpenAI from "openai";
import type { ProviderConfig } from "../../schema/config.ts";
import type { Embedder, ModelRequest } from "./provider.ts";
import { toStrictSchema } from "./schemas/strict.ts";
import { bearer, withOnlyHeaders } from "./wire.ts";

export const openaiClient = ({ baseUrl, apiKey }: ProviderConfig, fetch: typeof globalThis.fetch): OpenAI =>
  new OpenAI({
    baseURL: baseUrl,
    apiKey: "set below",
    maxRetries: 0,
    logLevel: "off",
    fetch: withOnlyHeaders(fetch, bearer(apiKey)),
  });

const reasoningModel = /^(gpt-([5-9]|\d\d\b(?!-turbo))|o\d)/;

/** OpenAI's reasoning models refuse `max_tokens`, and a temperature unless their reasoning is off. */
export const isReasoningModel = (model: string): boolean => reasoningModel.test(model);

export const temperatureOf = ({ model, temperature, reasoningEffort }: ModelRequest) =>
  isReasoningModel(model) && reasoningEffort !== "none" ? undefined : temperature;

/** It is strict only when that adds no nulls to the answer. OpenAI takes nothing but an object. */
export function outputFormat({ outputSchema: schema }: ModelRequest) {
  if (schema?.type !== "object") return undefined;
  const [all, some] = [true, false].map((requireAll) => toStrictSchema(schema, { requireAll }));
  const strict = all && JSON.stringify(all) === JSON.stringify(some) ? all : undefined;
  return { name: "answer", schema: strict ?? schema, strict: Boolean(strict) };
}

export const embed: Embedder = async (settings, { model, input, dimensions }, { signal, fetch }) => {
  // The SDK's default is base64, which some compatible servers ignore.
  const body = { model, input, dimensions, encoding_format: "float" as const };
  const { data, usage } = await openaiClient(settings, fetch).embeddings.create(body, { signal });
  return {
    vectors: data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding),
    inputTokens: usage?.prompt_tokens ?? null,
  };
};
