import { Worker } from "@temporalio/worker";

/**
 * To catch a workflow that never yields, the SDK starts and joins a thread at each call into one, several times an
 * activation. Only Perdure's own workflows run here, so it goes without that watchdog.
 */
export class LeanWorker extends Worker {
  protected static override createWorkflowCreator: (typeof Worker)["createWorkflowCreator"] = (
    bundle,
    options,
    ...rest
  ) => super.createWorkflowCreator(bundle, { ...options, isolateExecutionTimeoutMs: undefined as never }, ...rest);
}
