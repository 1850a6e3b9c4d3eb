// The engines send fields that our adapters do not, and need more of an answer than our adapters do. This stands before
// the mock, evens both out, and keeps each request as it came.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { listen } from "../../support/listen.ts";

const textOf = (content) => (typeof content === "string" ? content : content.map(({ text }) => text).join("\n"));
const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const plainResult = (block) => (block.type === "tool_result" ? { ...block, content: textOf(block.content) } : block);

const fromClaude = ({ model, max_tokens, system, tools, messages }) => ({
  model,
  max_tokens,
  tools,
  system: [{ type: "text", text: textOf(system) }],
  messages: messages.map(({ role, content }) => ({ role, content: blocksOf(content).map(plainResult) })),
});

const fromCodex = ({ model, tools, input }) => ({
  model,
  tools,
  instructions: input.flatMap(({ role, content }) => (role === "developer" ? textOf(content) : [])).join("\n"),
  input: input
    .filter(({ role }) => role !== "developer")
    .map((item) => ({ ...item, content: item.content ?? undefined })),
});

const fuller = (text, id, model) =>
  text
    .replaceAll('"vendor_', `"call_${id}_`)
    .replace('"message":{', `"message":{"id":"msg_${id}","type":"message","role":"assistant","model":"${model}",`)
    .replaceAll('"response":{', `"response":{"id":"resp_${id}",`)
    .replaceAll('"type":"message","content"', '"type":"message","role":"assistant","content"')
    .replace('"output_tokens":5}}}', '"output_tokens":5,"total_tokens":15}}}');

export async function startFront() {
  const front = { target: "", received: [] };
  async function forward(request, response) {
    if (request.method !== "POST") return response.writeHead(404).end();
    const body = await json(request);
    front.received.push({ url: request.url, headers: request.headers, body });
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const [path] = request.url.split("?");
    const plain = JSON.stringify(path.endsWith("/messages") ? fromClaude(body) : fromCodex(body));
    const answer = await fetch(front.target + path, { method: "POST", body: plain, signal: gone.signal });
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
    const id = randomUUID().slice(0, 8);
    for await (const text of answer.body.pipeThrough(new TextDecoderStream()))
      response.write(fuller(text, id, body.model));
    return response.end();
  }
  const server = createServer((request, response) => void forward(request, response).catch(() => response.destroy()));
  const { url, close } = await listen(server);
  return Object.assign(front, { url, close });
}
