import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { adminKey } from "../support/client.ts";
import { bareEnvironment } from "../support/environment.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";

const agent = new Agent({ keepAlive: true });

/** Posts JSON and hands each piece of the answer to `onText`. Lighter than fetch, which leaves the cores to the servers. */
export function post(url, body, onText = () => {}) {
  return new Promise((resolve, reject) => {
    const sent = request(
      url,
      { method: "POST", agent, headers: { authorization: `Bearer ${adminKey}` } },
      (response) => {
        let whole = "";
        response.setEncoding("utf8").on("error", reject);
        response.on("data", (text) => ((whole += text), onText(text))).on("end", () => resolve(whole));
      },
    );
    sent.on("error", reject).end(JSON.stringify(body));
  });
}

async function startServer(script, ...args) {
  const child = spawn(process.execPath, [join(import.meta.dirname, script), ...args], {
    env: bareEnvironment(),
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [line] = await once(child.stdout, "data");
  return { url: String(line).trim(), [Symbol.dispose]: () => child.kill("SIGKILL") };
}

const expecting = (pattern) => (text) => {
  if (!pattern.test(text)) throw new Error(`The turn did not complete: ${text.slice(-500)}`);
};

/** Perdure with default settings and the peer, on one embedded Temporal and one instant model. */
export async function startContenders() {
  const peerFolder = join(import.meta.dirname, "peer");
  if (!existsSync(join(peerFolder, "node_modules"))) execFileSync("npm", ["ci"], { cwd: peerFolder, stdio: "inherit" });
  const stack = new AsyncDisposableStack();
  const model = stack.use(await startServer("model.ts"));
  const perdure = stack.use(await startPerdure({ embedded: true }));
  writeFileSync(
    perdure.configPath,
    `import { z } from "zod";
    export default {
      providers: { mock: { protocol: "openai-chat", baseUrl: "${model.url}/v1", apiKey: "dummy" } },
      routing: { priority: ["mock/steps-0"] },
      tools: { lookup: { description: "Looks up.", risk: "read", input: z.object({ n: z.number() }), execute: ({ n }) => "result " + n } },
    };`,
  );
  await eventually(() => perdure.logs().includes("config reloaded"));
  const peer = stack.use(await startServer("peer/server.js", perdure.services.temporal.address, `${model.url}/v1`));

  const chat = (name, content, onText) =>
    post(`${perdure.api.url}/v1/chat`, { model: `mock/${name}`, content }, onText).then(
      expecting(/"status":"completed"/),
    );
  return {
    perdure,
    ours: { answer: chat, stream: chat },
    peer: {
      answer: (name, content) => post(`${peer.url}/answer`, { model: name, content }).then(expecting(/^Done\.$/)),
      stream: (name, content, onText) => post(`${peer.url}/stream`, { model: name, content }, onText),
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}
