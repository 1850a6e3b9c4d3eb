import { existsSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { type Config, configSchema } from "../../schema/config.ts";
import { secretsOf } from "../../schema/config/providers.ts";
import { askThread } from "../ask-thread.ts";
import { guardSecrets, log } from "../log.ts";
import { ownFile } from "../own-file.ts";
import { repeat } from "../repeat.ts";
import { SetupError } from "../settings.ts";
import type { ConfigSnapshot } from "./import-config.ts";
import type { ConfigReading } from "./read-thread.ts";

export interface LoadedConfig extends Config {
  /** Absent when there is no config file. */
  snapshot?: ConfigSnapshot;
}

export interface LiveConfig {
  /** The last good config. An edit replaces the object, so it can key a cache. */
  current: LoadedConfig;
  close(): Promise<void>;
}

/** Fills in what the environment adds and checks the names that point at each other. Throws on a fault. */
export type CompleteConfig = (config: Config) => Config;

const readTimeoutMs = 20_000;

async function readInThread(url: string): Promise<ConfigReading> {
  const file = ownFile("./read-thread.ts", import.meta.url);
  try {
    return await askThread<ConfigReading>(file, { workerData: url }, AbortSignal.timeout(readTimeoutMs));
  } catch (error) {
    return { snapshot: { url, modules: {} }, fault: `It did not finish loading: ${String(error)}` };
  }
}

const changedAt = (url: string) => statSync(new URL(url), { throwIfNoEntry: false })?.ctimeMs;

/** Loads the config, and loads it again when it or a module that it imports is edited. */
export async function watchConfig(path: string | undefined, complete: CompleteConfig): Promise<LiveConfig> {
  const finish = (config: Config) => {
    const completed = complete(config);
    guardSecrets(completed.web.search?.apiKey);
    guardSecrets(...Object.values(completed.providers).flatMap(secretsOf));
    return completed;
  };
  if (!path) return { current: finish(configSchema.parse({})), close: async () => {} };
  if (!existsSync(path)) throw new SetupError(`The config file ${path} does not exist (PERDURE_CONFIG).`);

  const url = pathToFileURL(path).href;
  const seen = new Map<string, number | undefined>([[url, undefined]]);

  async function load(): Promise<LoadedConfig> {
    // Noted before the read, so that an edit made during it is picked up by the next check.
    for (const file of seen.keys()) seen.set(file, changedAt(file));
    const reading = await readInThread(url);
    for (const file of Object.keys(reading.snapshot.modules)) if (!seen.has(file)) seen.set(file, changedAt(file));
    if ("fault" in reading && reading.missing) seen.set(reading.missing, undefined);
    try {
      if ("fault" in reading) throw new Error(reading.fault);
      return { ...finish(reading.config), snapshot: reading.snapshot };
    } catch (error) {
      throw new SetupError(`Bad config in ${path}: ${(error as Error).message}`);
    }
  }

  const live: LiveConfig = {
    current: await load(),
    close: repeat("Watching the config", 1000, async () => {
      if ([...seen].every(([file, at]) => changedAt(file) === at)) return;
      try {
        live.current = await load();
        log.info({ path }, "config reloaded");
      } catch (error) {
        log.error({ path }, `${(error as Error).message} The last good config stays in use.`);
      }
    }),
  };
  return live;
}
