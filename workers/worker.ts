import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@temporalio/client";
import { DefaultLogger, NativeConnection, Runtime } from "@temporalio/worker";
import { startBackgroundWork } from "../activities/background-work.ts";
import { createDependencies } from "../activities/dependencies.ts";
import { createActivities } from "../activities/index.ts";
import { loadProvider } from "../activities/providers/load-provider.ts";
import { traceActivities } from "../activities/telemetry/trace-activities.ts";
import { turnActivities } from "../activities/turn/head-start.ts";
import type { Backend } from "../infra/backend.ts";
import { log } from "../infra/log.ts";
import { SetupError } from "../infra/settings.ts";
import { announceWorker } from "../infra/telemetry/live-workers.ts";
import { tracing } from "../infra/telemetry/tracing.ts";
import { ensureSearchAttributes } from "../infra/temporal/search-attributes.ts";
import { workerOptions } from "../temporal.config.ts";
import { LeanWorker } from "./lean-worker.ts";
import { workflowBundle } from "./workflow-bundle.ts";

const logger = new DefaultLogger("WARN", ({ level, message, meta }) => {
  const { workflowId, activityType, error } = meta ?? {};
  log[level === "ERROR" ? "error" : "warn"]({ workflowId, activityType, err: error }, `Temporal: ${message}`);
});

/** Waits for Temporal for as long as it takes. */
async function connect({ temporal }: Backend): Promise<{ connection: NativeConnection; client: Client }> {
  const { address, tls, apiKey, namespace } = temporal;
  for (let attempt = 0; ; attempt++) {
    let connection: NativeConnection | undefined;
    try {
      connection = await NativeConnection.connect({ address, tls, apiKey, grpcCompression: { codec: "none" } });
      const client = new Client({ connection, namespace });
      await ensureSearchAttributes(client);
      return { connection, client };
    } catch (error) {
      await connection?.close();
      if (error instanceof SetupError) throw error;
      if (attempt % 60 === 0) log.warn({ err: (error as Error).message }, `waiting for Temporal at ${address}`);
      await sleep(500);
    }
  }
}

/** Does the part of a worker's start that needs no services, and gives the rest as a function. */
export async function prepareWorker(home: string) {
  // The process decides when to stop, so that the services outlive the worker.
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: "ERROR" }, forward: {} } },
  });
  const bundle = await workflowBundle(home);

  return async (backend: Backend): Promise<{ stop(): Promise<void>; stopped: Promise<void> }> => {
    const deps = createDependencies(backend);
    const config = backend.config.current;
    // So that the first turn waits neither for an SDK nor for a tool thread.
    deps.tools(config, {});
    const [{ connection, client }] = await Promise.all([
      connect(backend),
      deps.mcp.start(backend),
      ...Object.values(config.providers).map(({ protocol }) => loadProvider(protocol)),
    ]);
    const { namespace, taskQueue } = backend.temporal;
    const presence = announceWorker(backend.db);
    // A call's span belongs inside its activity's.
    const turns = turnActivities(deps, () => !tracing && presence.isAlone());
    const activities = traceActivities(createActivities(deps, turns));
    const worker = await LeanWorker.create({
      ...workerOptions,
      connection,
      namespace,
      taskQueue,
      workflowBundle: bundle,
      activities,
    });
    const stopped = worker.run();
    const stopBackgroundWork = startBackgroundWork(backend);
    const plain = { ...backend.link };
    Object.assign(backend.link, { client, eager: true, onStarting: turns.beginTurn });

    return {
      stopped,
      async stop() {
        Object.assign(backend.link, plain);
        worker.shutdown();
        await Promise.all([stopped, stopBackgroundWork(), presence.stop()]);
        await Promise.all([connection.close(), deps.mcp.stop()]);
      },
    };
  };
}
