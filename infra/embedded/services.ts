import { mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import getPort from "get-port";
import { connectionDefaults, embeddedServer } from "../../temporal.config.ts";
import { readHomeFile, SetupError } from "../settings.ts";
import { outsideTemporal, type TemporalSettings } from "../temporal/settings.ts";
import { embeddedDatabaseUrl, startPostgres } from "./postgres-server.ts";
import { claimHome, runningProcess, writeHomeFile } from "./process-record.ts";
import { stopService } from "./supervise.ts";
import { startTemporal } from "./temporal-server.ts";

export interface Endpoints {
  databaseUrl: string;
  temporal: TemporalSettings;
}

interface Ports {
  postgres: number;
  temporal: number;
  temporalUi: number;
}

const portsFile = "ports.json";
const keptPorts = (home: string) => JSON.parse(readHomeFile(home, portsFile) ?? "null") as Ports | null;

/** Where Postgres and Temporal are: as the environment says, or else where `perdure start` put them. */
export function findServices(home: string, env = process.env): Endpoints {
  const embedded = (variable: string) => {
    const ports = keptPorts(home);
    if (ports) return ports;
    throw new SetupError(`No embedded services have run in ${home}. Run "perdure start" first, or set ${variable}.`);
  };
  const databaseUrl = env.PERDURE_DATABASE_URL || embeddedDatabaseUrl(home, embedded("PERDURE_DATABASE_URL").postgres);
  if (env.TEMPORAL_ADDRESS) return { databaseUrl, temporal: outsideTemporal(env.TEMPORAL_ADDRESS, env) };
  const { temporal, temporalUi } = embedded("TEMPORAL_ADDRESS");
  const uiUrl = `http://127.0.0.1:${temporalUi}`;
  return { databaseUrl, temporal: { ...connectionDefaults, address: `127.0.0.1:${temporal}`, uiUrl, tls: false } };
}

/** Starts the services that the environment does not name. Resolves, once they are ready, with a way to stop them. */
export async function startServices(
  home: string,
  env = process.env,
  { withTemporal = true } = {},
): Promise<() => Promise<void>> {
  if (env.PERDURE_DATABASE_URL && env.TEMPORAL_ADDRESS) return async () => {};
  mkdirSync(home, { recursive: true, mode: 0o700 });
  // The last start may be on its way out.
  for (let waits = 0; waits < 80 && runningProcess(home, "perdure"); waits++) await sleep(100);
  const release = claimHome(home, "perdure", "Perdure", "Stop it, or set PERDURE_HOME to run another.");
  await Promise.all([stopService(home, "postgres"), stopService(home, "temporal")]);

  // The ports of the last run come first, so that other workers and API replicas reconnect by themselves.
  const wanted = keptPorts(home) ?? {
    postgres: 8711,
    temporal: embeddedServer.port,
    temporalUi: embeddedServer.uiPort,
  };
  const ports = { ...wanted };
  for (const name of Object.keys(ports) as (keyof Ports)[]) {
    ports[name] = await getPort({ host: "127.0.0.1", port: wanted[name] });
  }
  writeHomeFile(home, portsFile, JSON.stringify(ports));

  const started = await Promise.allSettled(
    [
      async () =>
        env.TEMPORAL_ADDRESS || !withTemporal ? undefined : startTemporal(home, ports.temporal, ports.temporalUi),
      async () => (env.PERDURE_DATABASE_URL ? undefined : startPostgres(home, ports.postgres)),
    ].map((start) => start()),
  );
  async function stop() {
    await Promise.all(started.map(async (result) => result.status === "fulfilled" && result.value?.()));
    release();
  }
  for (const result of started) if (result.status === "rejected") throw (await stop(), result.reason);
  return stop;
}
