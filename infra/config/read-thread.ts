// Reads the config in a thread of its own, which has a fresh module cache and takes the file's side effects with it.
import { parentPort, workerData } from "node:worker_threads";
import { type Config, configSchema } from "../../schema/config.ts";
import { describeIssues } from "../../schema/refusal.ts";
import { type ConfigSnapshot, importConfig } from "./import-config.ts";

export type ConfigReading = { snapshot: ConfigSnapshot } & ({ config: Config } | { fault: string; missing?: string });

const snapshot: ConfigSnapshot = { url: workerData as string, modules: {} };

async function read(): Promise<ConfigReading> {
  try {
    const exported = await importConfig(snapshot);
    if (exported === undefined) return { snapshot, fault: "It has no default export." };
    const parsed = configSchema.safeParse(exported);
    return parsed.success
      ? { snapshot, config: parsed.data }
      : { snapshot, fault: describeIssues(parsed.error.issues) };
  } catch (error) {
    // The rest of the stack quotes the source, which may hold a key.
    const place = error instanceof Error ? /file:\S+?:\d+/.exec(error.stack ?? "")?.[0] : undefined;
    const own = place && place.replace(/:\d+$/, "") in snapshot.modules;
    const fault = `${String(error).split("\n")[0]}${own ? ` (${place})` : ""}`;
    const { code, url } = Object(error) as { code?: string; url?: string };
    return { snapshot, fault, missing: code === "ERR_MODULE_NOT_FOUND" ? url : undefined };
  }
}

parentPort!.postMessage(await read());
