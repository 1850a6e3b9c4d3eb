import { failures } from "../../../schema/failure.ts";
import { ModelError } from "../failure.ts";
import { evidenceOf } from "./evidence.ts";
import { longestRateWindowMs } from "./limit-window.ts";
import { reasonFor } from "./rules.ts";
import { statedWait } from "./stated-wait.ts";

export interface ProviderFault {
  /** Absent for an error inside a stream, or from the network. */
  status?: number;
  headers?: Headers;
  /** The body or the event, as text or parsed. */
  body: unknown;
}

const aboutTheRequest = ["context_overflow", "content_policy_blocked", "model_not_found", "invalid_request"];
/** Quoted words, or a path such as tools.0.name. */
const quotation = /(?<!\w)(['"`]).*?\1(?!\w)|\b\w+(\.[\w-]+){2,}/g;

const toWords = (text: string) =>
  text
    .replace(/https?:\/\/\S+/g, "")
    .replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .replace(/[-_]/g, " ")
    .toLowerCase();

/** The one place that gives a provider's error its reason. */
export function classify({ status, headers, body }: ProviderFault, now = Date.now()): ModelError {
  const evidence = evidenceOf(body);
  const codes = [...evidence.codes, ...(headers?.get("x-amzn-errortype")?.split(":", 1) ?? [])];
  const messages = [...new Set(evidence.messages)];
  const code = status ?? evidence.status;
  const words = toWords([...codes, ...messages].join("\n"));
  let reason = reasonFor(code, codes, words);
  // A refusal may quote the request, and one user's words must not cool a model down for everyone.
  if (code && [400, 404, 422].includes(code) && !aboutTheRequest.includes(reason)) {
    const unquoted = messages.map((message) => message.replace(quotation, "…"));
    reason = reasonFor(code, codes, toWords([...codes, ...unquoted].join("\n")));
  }

  let retryAfterMs = statedWait(headers, evidence, now);
  const isLong = (retryAfterMs ?? 0) > longestRateWindowMs;
  if (isLong && failures[reason].remedy === "retry") reason = "quota_exhausted";
  // Gemini names the seconds to the next minute even when the day's quota is gone.
  const isGeminiDaily = reason === "quota_exhausted" && words.includes("resource exhausted");
  if (isGeminiDaily && !isLong && !headers?.has("retry-after")) retryAfterMs = undefined;

  const said = messages.join(" ").replace(/\s+/g, " ").trim() || codes.join(" ") || "(no body)";
  return new ModelError(reason, status ? `HTTP ${status}: ${said}` : said, { retryAfterMs, status });
}
