import { continueAsNew, proxyActivities, sleep, workflowInfo } from "@temporalio/workflow";
import type { Activities } from "../activities/index.ts";
import type { DeliveryRef } from "../schema/background.ts";
import { deliveryOptions, maxHistoryLength } from "../temporal.config.ts";

const { attemptDelivery } = proxyActivities<Activities>(deliveryOptions);

/** Tries one row of the outbox until it is delivered or given up. */
export async function delivery(ref: DeliveryRef): Promise<void> {
  for (let busy = 0; workflowInfo().historyLength < maxHistoryLength;) {
    const outcome = await attemptDelivery(ref);
    const waitMs = outcome === "busy" ? Math.min(500 * 2 ** busy++, 60_000) * (1 + Math.random()) : outcome.retryInMs;
    if (waitMs === undefined) return;
    await sleep(waitMs);
  }
  await continueAsNew<typeof delivery>(ref);
}
