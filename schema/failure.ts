// Why a model call gave no answer. Workflows import this file, so it loads no zod.

interface Handling {
  /** What can get an answer out of the same model. Except after `stop`, the next model may be tried as well. */
  remedy: "retry" | "wait" | "shorten" | "none" | "stop";
  /** For the operator. */
  hint: string;
}

export const failures = {
  auth: { remedy: "none", hint: "Check the provider's apiKey, and that the key may use this model." },
  billing: { remedy: "none", hint: "Add credit or change the plan at the provider. Waiting will not clear this." },
  rate_limit: { remedy: "retry", hint: "Ask the provider for a higher rate, lower maxOutputTokens or add a fallback." },
  quota_exhausted: {
    remedy: "wait",
    hint: 'Add a fallback, or raise the quota at the provider and run "perdure cooldowns clear".',
  },
  overloaded: { remedy: "retry", hint: "The provider is busy. A fallback at another provider avoids the wait." },
  timeout: { remedy: "retry", hint: "Check the provider's baseUrl. For a slow model, raise limits.modelIdleTimeout." },
  context_overflow: { remedy: "shorten", hint: "Use a model with a larger window, or start a new session." },
  model_not_found: { remedy: "none", hint: "Check the model's name and the provider's baseUrl." },
  content_policy_blocked: { remedy: "none", hint: "The provider's filter refused the input or the output." },
  invalid_request: { remedy: "none", hint: "Check the model's and the agent's settings against the provider's error." },
  server_error: { remedy: "retry", hint: "Check the provider's status, and its baseUrl and protocol in the config." },
  invalid_output: {
    remedy: "retry",
    hint: "Simplify the outputSchema, raise maxOutputTokens or use a stronger model.",
  },
  engine_missing: { remedy: "none", hint: "Install the engine's package beside Perdure, or in runtimes.folder." },
  engine_failed: { remedy: "retry", hint: "Check the engine's version, and that the worker has memory to spare." },
  runtime_unavailable: { remedy: "none", hint: "Choose a runtime and a model that go together, or add a fallback." },
  budget_exceeded: {
    remedy: "stop",
    hint: "Raise the limit under budgets in the config, or wait for its next period.",
  },
  user_suspended: { remedy: "stop", hint: 'Run "perdure users restore" to let the user go on.' },
  unknown_agent: { remedy: "stop", hint: "Put the agent back in the config, or give the session another." },
} as const satisfies Record<string, Handling>;

export type FailureReason = keyof typeof failures;

export const hintFor = (reason: string | null): string | null =>
  reason !== null && Object.hasOwn(failures, reason) ? failures[reason as FailureReason].hint : null;
