import type { Backend } from "../../infra/backend.ts";
import { log } from "../../infra/log.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { type Outgoing, outgoing, recordAttempt } from "../../infra/stores/outbox.ts";
import type { DeliveryRef } from "../../schema/background.ts";
import { heartbeats } from "../activity-context.ts";
import type { Failure } from "./send-webhook.ts";

/** So that one user's receivers, however slow, hold few of a worker's slots. */
const maxSendsPerUser = 16;
const longestAskedWaitMs = 86_400_000;

function retryDelay({ final, notBeforeMs = 0 }: Failure, planned: number | undefined): number | undefined {
  if (final || planned === undefined) return undefined;
  return Math.ceil(Math.max(planned * (1 + Math.random() / 10), Math.min(notBeforeMs, longestAskedWaitMs)));
}

export function deliveryActivities({ db: { sql }, config }: Backend) {
  const sending = new Set<Outgoing>();
  return {
    /** Without `retryInMs`, the round is over. */
    async attemptDelivery(ref: DeliveryRef): Promise<{ retryInMs?: number } | "busy"> {
      using _heartbeats = heartbeats();
      const [event] = await outgoing(sql, ref);
      if (!event) return {};
      if ([...sending].filter(({ userId }) => userId === event.userId).length >= maxSendsPerUser) return "busy";

      const { current } = config;
      sending.add(event);
      const failure = await import("./send-webhook.ts")
        .then(({ sendWebhook }) => sendWebhook(event, current))
        .finally(() => sending.delete(event));
      const retryInMs = failure && retryDelay(failure, current.delivery.retryDelays[event.attempts]);
      await patiently(() => recordAttempt(sql, ref, { number: event.attempts + 1, error: failure?.error, retryInMs }));
      if (failure && retryInMs === undefined) log.warn({ ...ref, error: failure.error }, "delivery failed");
      return { retryInMs };
    },
  };
}
