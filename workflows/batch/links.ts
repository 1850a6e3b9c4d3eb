// What a turn's workflow has to do with batches.
import {
  CancellationScope,
  defineSignal,
  getExternalWorkflowHandle,
  setHandler,
  startChild,
} from "@temporalio/workflow";
import { type BatchRef, batchWorkflowId, batchWorkflowType, delegatedOptions } from "../../schema/batch-workflow.ts";

export const reportSignal = defineSignal<[workflowId: string]>("report");

export const isAlreadyStarted = (error: unknown): boolean =>
  (error as Error).name === "WorkflowExecutionAlreadyStartedError";

// Every workflow run has its own copy of this module.
const started = new Set<string>();

/** Starts the batches that the turn has made as its children, which outlive it. The reconciler may have been first. */
export async function startBatches(batches: BatchRef[]): Promise<void> {
  const starts = batches.map(async (batch) => {
    if (started.has(batch.batchId)) return;
    started.add(batch.batchId);
    await startChild(batchWorkflowType(batch), {
      ...delegatedOptions(batch),
      workflowId: batchWorkflowId(batch),
      args: [batch],
      parentClosePolicy: "ABANDON",
    });
  });
  await Promise.allSettled(starts);
}

/** Gives what a turn calls at its end. That wakes the batch, if it has continued as new and asked for this. */
export function reportWhenAsked(): () => Promise<void> {
  let batchId: string | undefined;
  setHandler(reportSignal, (workflowId) => void (batchId = workflowId));
  return () =>
    CancellationScope.nonCancellable(async () => {
      // A batch that has closed needs no waking.
      if (batchId)
        await getExternalWorkflowHandle(batchId)
          .signal("wake")
          .catch(() => {});
    });
}
