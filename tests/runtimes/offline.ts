import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { npmEnvironment } from "../support/environment.ts";

export const enginesFolder = join(import.meta.dirname, "engines");

/** Runs Node in a network namespace that has only loopback, and gives its exit code. Needs Linux, unshare and ip. */
export async function runOffline(args) {
  if (!existsSync(join(enginesFolder, "node_modules"))) {
    execFileSync("npm", ["ci", "--ignore-scripts"], { cwd: enginesFolder, env: npmEnvironment(), stdio: "inherit" });
  }
  const rights = process.getuid() === 0 ? [] : ["--map-current-user", "--keep-caps"];
  const script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
  const { NODE_TEST_CONTEXT: _, ...env } = process.env;
  const child = spawn("unshare", [...rights, "--net", "sh", "-c", script, "sh", process.execPath, ...args], {
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  child.stdout.pipe(process.stdout);
  child.stderr.pipe(process.stderr);
  return (await once(child, "close"))[0];
}
