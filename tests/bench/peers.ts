// The systems that Perdure is measured against. Each has a package of its own in peers/, installed on first use.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bareEnvironment, freePort } from "../support/environment.ts";
import { expecting, getUntil, post } from "./http.ts";

/** Starts a script that prints its address once it listens. */
export async function startServer(args, { cwd = import.meta.dirname, env = {} } = {}) {
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...bareEnvironment(), ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [line] = await once(child.stdout, "data");
  return { url: /http:\/\/[\d.:]+/.exec(line)[0], [Symbol.dispose]: () => child.kill("SIGKILL") };
}

function installed(name) {
  const cwd = join(import.meta.dirname, "peers", name);
  if (!existsSync(join(cwd, "node_modules"))) execFileSync("npm", ["ci"], { cwd, stdio: "inherit" });
  return cwd;
}

async function behindHttp(name, ...args) {
  const server = await startServer(["server.js", ...args], { cwd: installed(name) });
  return {
    ...server,
    answer: (model, content) => post(`${server.url}/answer`, { model, content }).then(expecting(/^Done\.$/)),
    stream: (model, content, onText) => post(`${server.url}/stream`, { model, content }, onText),
  };
}

export const startTemporalSdk = (services, modelUrl) => behindHttp("temporal", services.temporal.address, modelUrl);
export const startLangGraph = (services, modelUrl) => behindHttp("langgraph", services.databaseUrl, modelUrl);

/** The production build, on its default storage. */
export async function startEve(modelUrl) {
  const cwd = installed("eve");
  const env = { EVE_TELEMETRY_DISABLED: "1", MODEL_URL: modelUrl, HOST: "127.0.0.1", PORT: await freePort() };
  rmSync(join(cwd, ".eve"), { recursive: true, force: true });
  // Given a network, the build asks its vendor for a list of models.
  const build = ["--user", "--net", process.execPath, "node_modules/.bin/eve", "build"];
  execFileSync("unshare", ["--map-root-user", ...build], {
    cwd,
    env: { ...bareEnvironment(), ...env },
    stdio: "ignore",
  });
  const server = await startServer([".output/server/index.mjs"], { cwd, env });
  const sessions = `${server.url}/eve/v1/session`;
  async function stream(model, content, onText) {
    const { sessionId } = JSON.parse(await post(sessions, { message: `${model} ${content}` }));
    await getUntil(`${sessions}/${sessionId}/stream`, "turn.settled", onText).then(expecting(/"completed","reply"/));
  }
  return { ...server, answer: stream, stream };
}
