// What several adapters share.
import { ModelError } from "./failure.ts";
import type { FinishReason, PromptFile } from "./provider.ts";

/** The openai and Anthropic SDKs add headers from the environment, which may be another vendor's secrets. */
export const withOnlyHeaders =
  (fetch: typeof globalThis.fetch, headers: Record<string, string>): typeof globalThis.fetch =>
  (url, init) =>
    fetch(url, { ...init, headers: { "content-type": "application/json", "user-agent": "perdure", ...headers } });

export const bearer = (apiKey?: string): Record<string, string> =>
  apiKey ? { authorization: `Bearer ${apiKey}` } : {};

export const isImage = ({ mediaType }: PromptFile): boolean => mediaType.startsWith("image/");
export const dataUrl = ({ mediaType, data }: PromptFile): string => `data:${mediaType};base64,${data}`;

const cutOff = /^(length|model_length|max_tokens|max_output_tokens)$/i;
const filtered = /content_filter|refusal|guardrail|sensitive|safety|prohibited|blocklist|recitation|spii/i;
const broken = /error|abort|malformed|unexpected_tool_call|insufficient_system_resource|^other$/i;

/** Reads any vendor's stop reason. Throws for those that are failures inside a 200. */
export function finishReason(vendorReason: string | null | undefined): FinishReason {
  const reason = vendorReason ?? "";
  const message = `The model stopped with the reason ${reason}.`;
  if (reason === "model_context_window_exceeded") throw new ModelError("context_overflow", message);
  if (broken.test(reason)) throw new ModelError("server_error", message);
  return cutOff.test(reason) ? "length" : filtered.test(reason) ? "content_filter" : "stop";
}

/** For protocols that take reasoning effort as a number of tokens. */
export const thinkingBudgets = { none: 0, low: 2048, medium: 8192, high: 16_384 };

/** Gemini 3 refuses a step whose first call is unsigned, and takes this value for another model's call. */
export const foreignSignature = "skip_thought_signature_validator";
