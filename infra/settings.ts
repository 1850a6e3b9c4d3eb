import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { randomBytes } from "node:crypto";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";

/** A fault in how Perdure was set up. Its message is all that the user needs to see. */
export class SetupError extends Error {}

/** What a process takes from its environment. Everything else is in the config file. */
export interface Settings {
  home: string;
  host: string;
  port: number;
  configPath: string | undefined;
}

/** Reads `.env` from the working folder. Variables that are already set win. */
export function loadDotEnv(): void {
  if (!existsSync(".env")) return;
  const text = new TextDecoder().decode(readFileSync(".env"));
  for (const [name, value] of Object.entries(parseEnv(text))) process.env[name] ??= value;
}

/** While a command runs in this folder, the sandbox holds the config's unused names with empty files. */
const hasContent = (path: string) => Boolean(statSync(path, { throwIfNoEntry: false })?.size);

export function readSettings(env = process.env): Settings {
  const port = Number(env.PERDURE_PORT || 8710);
  if (!Number.isInteger(port) || port < 0 || port > 65_535) {
    throw new SetupError(`PERDURE_PORT must be a port number, not "${env.PERDURE_PORT}".`);
  }
  const configPath =
    env.PERDURE_CONFIG || ["ts", "js", "mjs"].map((ending) => `perdure.config.${ending}`).find(hasContent);
  return {
    home: resolve(env.PERDURE_HOME || join(homedir(), ".perdure")),
    host: env.PERDURE_HOST || "127.0.0.1",
    port,
    configPath: configPath && resolve(configPath),
  };
}

export const readHomeFile = (home: string, name: string): string | undefined =>
  existsSync(join(home, name)) ? readFileSync(join(home, name), "utf8") : undefined;

/** A random secret that is made once and kept in the data folder. */
export function keptSecret(home: string, name: string, prefix = ""): string {
  const kept = readHomeFile(home, name)?.trim();
  if (kept) return kept;
  const secret = prefix + randomBytes(24).toString("base64url");
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileSync(join(home, name), `${secret}\n`, { mode: 0o600, flush: true });
  return secret;
}

export const adminKeyFile = "admin-key";
export const apiUrlFile = "api-url";
