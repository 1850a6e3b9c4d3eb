import { Connection } from "@temporalio/client";
import type { TemporalSettings } from "../../infra/temporal/settings.ts";
import type { Finding } from "../../schema/doctor.ts";
import { failed, messageOf, ok, warning } from "./check.ts";

const deadlineMs = 4000;
const workflowQueue = 1;

const keyFix = "Correct TEMPORAL_API_KEY or the TEMPORAL_TLS_* variables.";
/** By gRPC status. */
const fixes: Record<number, string> = {
  5: "Create the namespace, or correct TEMPORAL_NAMESPACE.",
  7: keyFix,
  16: keyFix,
};

export async function checkTemporal(settings: TemporalSettings): Promise<Finding[]> {
  const { address, tls, apiKey, namespace, taskQueue } = settings;
  const connection = Connection.lazy({ address, tls, apiKey, interceptors: [] });
  try {
    const { pollers } = await connection.withDeadline(Date.now() + deadlineMs, () =>
      connection.workflowService.describeTaskQueue({
        namespace,
        taskQueue: { name: taskQueue },
        taskQueueType: workflowQueue,
      }),
    );
    const workers = new Set(pollers.map(({ identity }) => identity)).size;
    return [
      ok("temporal", `Temporal answers at ${address}, in the namespace "${namespace}".`),
      workers > 0
        ? ok("workers", `Workers that have polled the queue "${taskQueue}" in the last minutes: ${workers}.`)
        : warning("workers", `No worker polls the queue "${taskQueue}", so no turn runs.`, 'Run "perdure worker".'),
    ];
  } catch (error) {
    const fix =
      fixes[(error as { code: number }).code] ?? "Start Temporal, or correct TEMPORAL_ADDRESS and TEMPORAL_TLS.";
    return [failed("temporal", `Could not use Temporal at ${address}: ${messageOf(error)}`, fix)];
  } finally {
    await connection.close();
  }
}
