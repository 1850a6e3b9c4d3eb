import { proxyActivities, workflowInfo } from "@temporalio/workflow";
import type { Activities } from "../activities/index.ts";
import type { UpkeepRef } from "../schema/background.ts";
import { maxHistoryLength, upkeepOptions } from "../temporal.config.ts";

const { keepUp } = proxyActivities<Activities>(upkeepOptions);

/** Works through a session's unread turns. Whatever it leaves, the session's row brings back. */
export async function upkeep(ref: UpkeepRef): Promise<void> {
  while (workflowInfo().historyLength < maxHistoryLength && (await keepUp(ref)) === "more");
}
