import { type Client, WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from "@temporalio/client";
import { type BatchRef, batchWorkflowId, batchWorkflowType, delegatedOptions } from "../../schema/batch-workflow.ts";

export interface BatchDispatcher {
  startBatch(batch: BatchRef): Promise<boolean>;
  wakeBatch(batch: BatchRef): Promise<boolean>;
}

type Attempt = (
  id: string,
  harmless: new (...args: never) => Error,
  call: (client: Client) => Promise<unknown>,
) => Promise<boolean>;

export const batchDispatcher = (attempt: Attempt, taskQueue: string): BatchDispatcher => ({
  startBatch: ({ batchId, round, kind, sessionId, userId }) => {
    const batch = { batchId, round, kind, sessionId, userId };
    return attempt(batchId, WorkflowExecutionAlreadyStartedError, (client) =>
      client.workflow.start(batchWorkflowType(batch), {
        ...delegatedOptions(batch),
        workflowId: batchWorkflowId(batch),
        taskQueue,
        args: [batch],
      }),
    );
  },
  wakeBatch: (batch) =>
    attempt(batch.batchId, WorkflowNotFoundError, (client) =>
      client.workflow.getHandle(batchWorkflowId(batch)).signal("wake"),
    ),
});
