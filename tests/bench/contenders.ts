import { writeFileSync } from "node:fs";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { expecting, post } from "./http.ts";
import { startServer } from "./peers.ts";

/** Perdure with default settings on its embedded services, and an instant model that a peer can share. */
export async function startOurs() {
  const stack = new AsyncDisposableStack();
  const modelUrl = `${stack.use(await startServer(["model.ts"])).url}/v1`;
  const perdure = stack.use(await startPerdure({ embedded: true }));
  writeFileSync(
    perdure.configPath,
    `import { z } from "zod";
    const lookup = { description: "Looks up.", risk: "read", input: z.object({ n: z.number() }), execute: ({ n }) => "result " + n };
    export default {
      providers: { mock: { protocol: "openai-chat", baseUrl: "${modelUrl}", apiKey: "dummy" } },
      routing: { priority: ["mock/steps-0"] },
      tools: { lookup, record: { ...lookup, risk: "write" }, refund: { ...lookup, risk: "dangerous" } },
    };`,
  );
  await eventually(() => perdure.logs().includes("config reloaded"));
  const chat = (name, content, onText) =>
    post(`${perdure.api.url}/v1/chat`, { model: `mock/${name}`, content }, onText).then(
      expecting(/"status":"completed"/),
    );
  return { perdure, modelUrl, answer: chat, stream: chat, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}
