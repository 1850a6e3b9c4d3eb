/** Why an attempt gave no answer. */
export class ModelError extends Error {
  readonly reason: string;
  readonly retryAfterMs: number | undefined;

  constructor(reason: string, message: string, retryAfterMs?: number) {
    super(message);
    this.reason = reason;
    this.retryAfterMs = retryAfterMs;
  }

  get retryable(): boolean {
    return ["rate_limit", "overloaded", "timeout", "server_error"].includes(this.reason);
  }
}

const reasonsByStatus: Record<number, string> = {
  401: "auth",
  402: "billing",
  403: "auth",
  404: "model_not_found",
  408: "timeout",
  413: "context_overflow",
  429: "rate_limit",
  503: "overloaded",
  504: "timeout",
  529: "overloaded",
};

/** Classifies what an SDK threw. An error without a status came from the network or from inside a stream. */
export function classify(error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  const { status = 500, headers, message, cause } = error as Error & { status?: number; headers?: Headers };
  const reason = reasonsByStatus[status] ?? (status < 500 ? "invalid_request" : "server_error");
  const root = (cause as Error | undefined)?.cause ?? cause;
  const detail = root instanceof Error ? `${message} (${root.message})` : message;
  return new ModelError(reason, detail, Number(headers?.get?.("retry-after")) * 1000 || undefined);
}
