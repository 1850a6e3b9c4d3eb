import { continueAsNew, workflowInfo } from "@temporalio/workflow";
import type { AutomationRef } from "../schema/background.ts";
import { maxHistoryLength } from "../temporal.config.ts";
import { bookkeeping } from "./activities.ts";

/** Started by the automation's schedule. Gives every due time so far its run, so a start too many or too few is harmless. */
export async function automation(ref: AutomationRef): Promise<void> {
  while (workflowInfo().historyLength < maxHistoryLength) {
    const { more } = await bookkeeping.fireAutomation({ ...ref, now: Date.now() });
    if (!more) return;
  }
  await continueAsNew<typeof automation>(ref);
}
