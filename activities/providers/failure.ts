import { scrub } from "../../infra/log.ts";
import { cleanText } from "../../schema/clean.ts";
import type { FailureReason } from "../../schema/failure.ts";

interface Particulars {
  /** The wait that the provider stated. */
  retryAfterMs?: number;
  /** The HTTP status. */
  status?: number;
  /** Another attempt on this model would only cost the same time again, whatever the reason's usual remedy. */
  futile?: boolean;
}

/** Why an attempt gave no answer. The message is for operators, and holds no configured secret. */
export class ModelError extends Error {
  readonly reason: FailureReason;
  readonly retryAfterMs: number | undefined;
  readonly status: number | undefined;
  readonly futile: boolean;
  /** The next request to this model leaves out what may have caused this one to be refused. */
  amendable = false;

  constructor(reason: FailureReason, message: string, { retryAfterMs, status, futile = false }: Particulars = {}) {
    super(cleanText(scrub(message).slice(0, 2000)));
    this.reason = reason;
    this.retryAfterMs = retryAfterMs;
    this.status = status;
    this.futile = futile;
  }
}
