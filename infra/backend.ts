import { Client, Connection } from "@temporalio/client";
import type { LiveConfig } from "./config/live-config.ts";
import type { Endpoints } from "./embedded/services.ts";
import { guardSecrets, log } from "./log.ts";
import { connectPostgres } from "./postgres/connect.ts";
import { createDb, type Db } from "./postgres/db.ts";
import { isUnavailable, patiently } from "./postgres/errors.ts";
import { migrate } from "./postgres/migrate.ts";
import { listenForWakeups } from "./postgres/wakeups.ts";
import { startReconciler } from "./reconciler/start.ts";
import { repeat } from "./repeat.ts";
import { deleteAged, deleteExpired } from "./retention.ts";
import { SetupError } from "./settings.ts";
import { startTracing } from "./telemetry/tracing.ts";
import { createDispatcher, type TemporalLink, type TurnStart } from "./temporal/dispatcher.ts";
import type { TemporalSettings } from "./temporal/settings.ts";

/** What the API and the worker of one process share. */
export interface Backend {
  home: string;
  db: Db;
  config: LiveConfig;
  temporal: TemporalSettings;
  link: TemporalLink;
  close(): Promise<void>;
}

interface Options extends Endpoints {
  home: string;
  config: LiveConfig;
  expectedModel: (turn: TurnStart) => string;
}

/** Waits for Postgres and migrates it. Temporal may be down: nothing here waits for it. */
export async function openBackend({ home, config, databaseUrl, temporal, expectedModel }: Options): Promise<Backend> {
  const url = URL.parse(databaseUrl);
  guardSecrets(url?.password, temporal.apiKey);
  const sql = connectPostgres(databaseUrl);
  await migrate(sql).catch((error: Error) => {
    if (!isUnavailable(error)) throw new SetupError(`Could not set up the database at ${url?.host}: ${error.message}`);
    log.warn({ err: error }, `waiting for Postgres at ${url?.host}`);
    return patiently(() => migrate(sql));
  });

  const { address, tls, apiKey, namespace, taskQueue } = temporal;
  // The reconciler does the retrying, and a restarted server should be found again within a second.
  const channelArgs = { "grpc.initial_reconnect_backoff_ms": 200, "grpc.max_reconnect_backoff_ms": 1000 };
  const connection = Connection.lazy({ address, tls, apiKey, channelArgs, interceptors: [] });
  const link = { client: new Client({ connection, namespace }), eager: false };
  const db = createDb(sql, await listenForWakeups(sql), createDispatcher(link, taskQueue, expectedModel));
  const stops = [
    await startTracing(sql),
    startReconciler(db, link),
    repeat("Deleting expired events", 60_000, () => deleteExpired(sql, config.current.limits)),
    repeat("Applying the retention settings", 60_000, () => deleteAged(db, config.current.retention)),
  ];

  return {
    home,
    db,
    config,
    temporal,
    link,
    async close() {
      await Promise.all(stops.map((stop) => stop()));
      await Promise.all([sql.end({ timeout: 1 }), connection.close()]);
    },
  };
}
