import { Context } from "@temporalio/activity";

/** Aborts when the worker shuts down, and not when Temporal merely gives up on the attempt: its claim decides that. */
export function shutdownSignal(): AbortSignal {
  const context = Context.current();
  const shutdown = new AbortController();
  context.cancellationSignal.addEventListener("abort", () => {
    if (context.cancellationDetails?.workerShutdown) shutdown.abort();
  });
  return shutdown.signal;
}
