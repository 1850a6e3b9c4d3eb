import { join } from "node:path";
import { connectionDefaults, embeddedServer, searchAttributes } from "../../temporal.config.ts";
import { programFolder } from "./programs.ts";
import { supervise } from "./supervise.ts";

const flags = (flag: string, values: Record<string, unknown>, write: (value: unknown) => string) =>
  Object.entries(values).flatMap(([key, value]) => [flag, `${key}=${write(value)}`]);

async function keepClosedRuns(address: string): Promise<boolean> {
  const { Connection } = await import("@temporalio/client");
  const connection = Connection.lazy({ address, interceptors: [] });
  const config = { workflowExecutionRetentionTtl: { seconds: (embeddedServer.retentionDays * 86_400) as never } };
  return connection.workflowService
    .updateNamespace({ namespace: connectionDefaults.namespace, config })
    .then(Boolean, () => false)
    .finally(() => connection.close());
}

export const startTemporal = (home: string, port: number, uiPort: number): Promise<() => Promise<void>> =>
  supervise(home, {
    name: "temporal",
    command: join(programFolder("temporal"), "temporal"),
    args: [
      ["server", "start-dev", "--ip", "127.0.0.1", "--port", String(port), "--ui-port", String(uiPort)],
      ["--db-filename", join(home, "temporal.db"), "--disable-config-file", "--log-level", "error"],
      flags("--sqlite-pragma", embeddedServer.sqlitePragmas, String),
      flags("--dynamic-config-value", embeddedServer.dynamicConfig, JSON.stringify),
      Object.values(searchAttributes).flatMap((name) => ["--search-attribute", `${name}=Keyword`]),
    ].flat(),
    options: { env: { HOME: home } },
    isReady: () => keepClosedRuns(`127.0.0.1:${port}`),
  });
