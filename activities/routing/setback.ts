import type { Setback } from "../../infra/stores/model-health.ts";
import type { Limits } from "../../schema/config.ts";
import type { ModelError } from "../providers/failure.ts";

/** No provider's window is longer, so a longer wait is a mistake. */
const longestCooldownMs = 32 * 86_400_000;

/** What a failure means for other turns. Nothing, when the fault lies in the one request. */
export function setbackFor({ reason, retryAfterMs, futile }: ModelError, limits: Limits): Setback | undefined {
  const coolMs = retryAfterMs ? Math.min(retryAfterMs, longestCooldownMs) : undefined;
  const breaker = { reason, threshold: limits.breakerFailures, openMs: limits.breakerCooldown };
  switch (reason) {
    case "quota_exhausted":
      return { ...breaker, coolMs: coolMs ?? limits.quotaCooldown, openMs: 0 };
    case "rate_limit":
      return coolMs ? { ...breaker, coolMs, openMs: 0 } : { ...breaker, threshold: 1, openMs: breaker.openMs >> 2 };
    case "auth":
    case "billing":
      return { ...breaker, threshold: 1 };
    // Finding out again would cost the next turn as long.
    case "timeout":
      return { ...breaker, coolMs, threshold: 1 };
    case "overloaded":
    case "server_error":
      return { ...breaker, coolMs, threshold: futile ? 1 : breaker.threshold };
    default:
      return undefined;
  }
}
