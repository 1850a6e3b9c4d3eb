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

const cutOff = /length|max_?(output_|new_|completion_)?tokens|token_limit|^limit$|truncat/i;
const filtered =
  /filter|refus|guardrail|sensitive|safety|prohibited|block|recitation|spii|moderat|toxic|armor|escalation|^language$/i;
const broken =
  /err|fail|exception|abort|cancel|interrupt|time_?d?_?out|deadline|expired|disconnect|kill|preempt|shutdown|pause|incomplete|unfinished|malformed|invalid|unexpected|missing|insufficient|overload|unavailable|exceed|exhaust|rate_limit|too_many|repetition|no_image|disabled|continuation|(^|_)other$/i;
const clean =
  /^(stop(ped|_sequence|_word|_token)?|eo[st](_token)?|end(_?turn|_of_\w+)?|completed?|finish(ed)?|done|normal|success|(tool|function)[_-]?(calls?|use))$/i;

/** Reads any vendor's stop reason. Throws for those that are failures inside a 200. */
export function finishReason(vendorReason: string | null | undefined): FinishReason {
  const reason = vendorReason ?? "";
  const message = `The model stopped with the reason ${reason}.`;
  if (reason === "model_context_window_exceeded") throw new ModelError("context_overflow", message);
  if (cutOff.test(reason)) return "length";
  if (filtered.test(reason)) return "content_filter";
  if (broken.test(reason)) throw new ModelError("server_error", message);
  return clean.test(reason) ? "stop" : "unknown";
}

/** For protocols that take reasoning effort as a number of tokens. */
export const thinkingBudgets = { none: 0, low: 2048, medium: 8192, high: 16_384 };

/** Gemini 3 refuses a step whose first call is unsigned, and takes this value for another model's call. */
export const foreignSignature = "skip_thought_signature_validator";
