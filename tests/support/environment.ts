import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import getPort, { portNumbers } from "get-port";

/** What a process under test inherits: where programs are, and no key or URL of the machine's own. */
export function bareEnvironment() {
  const { PATH, HOME, XDG_CACHE_HOME, PERDURE_CACHE } = process.env;
  return {
    PATH,
    HOME,
    XDG_CACHE_HOME,
    PERDURE_CACHE,
    AWS_EC2_METADATA_DISABLED: "true",
    METADATA_SERVER_DETECTION: "none",
  };
}

/** For installs. npm finds its global settings beside the Node that runs it, so that must be the machine's own. */
export function npmEnvironment() {
  const { PATH, NODE_EXTRA_CA_CERTS } = process.env;
  const folders = PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
  return { ...bareEnvironment(), PATH: folders.join(delimiter), NODE_EXTRA_CA_CERTS, npm_config_audit: "false" };
}

export const scratchFolder = () => mkdtempSync(join(process.env.TEST_SCRATCH ?? tmpdir(), "perdure-"));

/** Below the range that outgoing connections use, so that a port is still free when a server comes back to it. */
export function freePort() {
  const from = 12_000 + Math.floor(Math.random() * 19_000);
  return getPort({ host: "127.0.0.1", port: portNumbers(from, from + 500) });
}

/** Keeps a data folder's embedded services off the default ports, which another instance may be about to take. */
export async function freePorts(home) {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const ports = { postgres: await freePort(), temporal: await freePort(), temporalUi: await freePort() };
  writeFileSync(join(home, "ports.json"), JSON.stringify(ports));
}
