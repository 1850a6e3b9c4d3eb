import { condition, continueAsNew, proxyActivities, workflowInfo } from "@temporalio/workflow";
import type { Activities } from "../activities/index.ts";
import type { MediaJobRef } from "../schema/background.ts";
import { bookkeepingOptions, callOptions, maxHistoryLength } from "../temporal.config.ts";

const { planMediaJob } = proxyActivities<Activities>(bookkeepingOptions);
// A repeat is safe: it finds the item's claim, and sends nothing.
const { runMediaItem } = proxyActivities<Activities>({ ...callOptions, retry: { maximumInterval: "30s" } });

/** Works through a job's items, a few at a time. Between two looks at a video there is only a timer. */
export async function mediaJob(ref: MediaJobRef): Promise<void> {
  const busy = new Set<string>();
  let ended = 0;
  while (workflowInfo().historyLength < maxHistoryLength) {
    const seen = ended;
    const plan = await planMediaJob({ ...ref, busy: [...busy] });
    if (!plan) return condition(() => busy.size === 0);
    for (const itemId of plan.itemIds) {
      busy.add(itemId);
      void runMediaItem({ itemId }).finally(() => (busy.delete(itemId), ended++));
    }
    await condition(() => ended > seen, plan.waitMs);
  }
  await condition(() => busy.size === 0);
  await continueAsNew<typeof mediaJob>(ref);
}
