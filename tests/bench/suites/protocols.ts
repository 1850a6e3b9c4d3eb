import { randomUUID } from "node:crypto";
import { startPerdure } from "../../support/perdure.ts";
import { post } from "../http.ts";
import { median, report } from "../measure.ts";

const long = [...Array.from({ length: 20_000 }, () => "word "), "END"];

const rpc = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });

const protocols = {
  native: (content) => ["/v1/chat", { content }],
  "Chat Completions": (content) => [
    "/v1/chat/completions",
    { model: "main", stream: true, messages: [{ role: "user", content }] },
  ],
  Responses: (input) => ["/v1/responses", { model: "main", stream: true, input }],
  "AI SDK": (text) => [
    "/v1/ai-sdk/chat",
    { id: randomUUID(), messages: [{ id: "1", role: "user", parts: [{ type: "text", text }] }] },
  ],
  "AG-UI": (content) => [
    "/v1/ag-ui",
    { threadId: randomUUID(), runId: "1", messages: [{ id: "1", role: "user", content }] },
  ],
  MCP: (message) => [
    "/v1/mcp",
    rpc("tools/call", { name: "ask_main", arguments: { message }, _meta: { progressToken: 1 } }),
  ],
  A2A: (text) => [
    "/v1/a2a/main",
    rpc("SendStreamingMessage", { message: { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }] } }),
  ],
};

/** Each protocol's median time. They take turns, and a different one goes first each time. */
async function measure(url, content, { warmUps, runs, toEnd }) {
  const names = Object.keys(protocols);
  const times = Object.fromEntries(names.map((name) => [name, []]));
  for (let run = 0; run < warmUps + runs; run++) {
    for (const place of names.keys()) {
      const name = names[(run + place) % names.length];
      const [path, body] = protocols[name](`${run}. ${content}`);
      const start = performance.now();
      let first;
      const whole = await post(
        url + path,
        body,
        (text) => (first ??= text.includes("END") ? performance.now() : undefined),
      );
      if (!whole.includes("END")) throw new Error(`${name} gave no whole answer: ${whole.slice(-500)}`);
      if (run >= warmUps) times[name].push((toEnd ? performance.now() : first) - start);
    }
  }
  return names.map((name) => [name, median(times[name])]);
}

export async function run() {
  await using perdure = await startPerdure({ embedded: true });
  perdure.mock.script(({ messages }) => (messages.at(-1).text.endsWith("Long") ? long : "END"), "default");
  const cases = [
    { what: "first text", content: "Short", warmUps: 20, runs: 200 },
    { what: "20,000 deltas", content: "Long", warmUps: 1, runs: 10, toEnd: true },
  ];
  for (const { what, content, ...options } of cases) {
    const [[, native], ...others] = await measure(perdure.api.url, content, options);
    for (const [name, ms] of others)
      report(`${name}, ${what}`, ms / native, "×", { atMost: 1.1, detail: { ms, native } });
  }
}
