// The only fake: a model that speaks each vendor's wire format, and the outside service that the test tools call.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { listen } from "../listen.ts";
import { anthropic } from "./anthropic.ts";
import { bedrock } from "./bedrock.ts";
import { embeddings } from "./embeddings.ts";
import { gemini } from "./gemini.ts";
import { ollama } from "./ollama.ts";
import { openaiChat } from "./openai-chat.ts";
import { openaiResponses } from "./openai-responses.ts";

const protocols = [openaiChat, openaiResponses, anthropic, gemini, bedrock, ollama];

/*
 * A reply is one piece or a list of them: a string (a text delta), a function (awaited, such as a gate's `pass`),
 * or one of the pieces below.
 */
export const call = (name, input = {}) => ({
  call: name,
  args: typeof input === "string" ? input : JSON.stringify(input),
});
export const thinks = (reasoning) => ({ reasoning });
export const refuses = (status, message = "The mock refuses.", headers = {}) => ({ status, message, headers });
/** Goes into the stream as it is. */
export const sendsRaw = (raw) => ({ raw });
/** The body ends without the protocol's last event. */
export const breaksOff = { breaksOff: true };
export const hitsOutputLimit = { cutOff: true };
/** Of the ten input tokens that every reply counts. */
export const usesCache = (read, written) => ({ cached: { read, written } });

const signatureOf = (model) => Buffer.from(`signed by ${model}`).toString("base64");

/** What every real provider refuses. */
function findFault({ model, messages, fault, files, body }) {
  if (/(?<!\\)\\ud[89a-f]/.test(JSON.stringify(body))) return "a string holds a lone surrogate";
  const ids = messages.flatMap(({ calls }) => calls.map(({ id }) => id));
  if (new Set(ids).size < ids.length) return "tool call ids must be unique";
  if (messages[0].role !== "user" || messages.at(-1).role === "assistant") return "must start and end with the user";
  let open = [];
  for (const { role, text, calls, results, signatures } of messages) {
    if (role !== "tool" && open.length > 0) return "a tool call has no result after it";
    if (text === "" && calls.length + results.length + (role === "user" ? files.length : 0) === 0)
      return "a message is empty";
    if (signatures.some((signature) => signature !== signatureOf(model))) return "invalid signature";
    for (const { id } of results) if (open.shift() !== id) return "a tool result matches no call";
    open.push(...calls.map(({ id }) => id));
  }
  return open.length > 0 ? "a tool call has no result after it" : fault;
}

async function play(reply, protocol, writer, response) {
  const { contentType = "text/event-stream", encoding = "utf8" } = protocol;
  const pieces = [reply].flat();
  const refusal = pieces.find((piece) => piece.status);
  if (refusal) {
    const { status, message, headers } = refusal;
    response.writeHead(status, { "content-type": "application/json", ...protocol.errorHeaders?.(status), ...headers });
    return response.end(JSON.stringify(protocol.error(status, message)));
  }
  response.writeHead(200, { "content-type": contentType });
  let ready = writer.start();
  for (const [index, piece] of pieces.entries()) {
    if (typeof piece === "function") {
      response.flushHeaders();
      response.write(ready, encoding);
      ready = "";
      await piece();
    } else if (typeof piece === "string") ready += writer.text(piece);
    else if (piece.reasoning) ready += writer.reasoning(piece.reasoning);
    // The same ids in every step, as some servers send them.
    else if (piece.call) ready += writer.call(`vendor_${index}`, piece.call, piece.args);
    else if (piece.raw) ready += piece.raw;
    else if (piece.breaksOff) return response.end(ready, encoding);
  }
  return response.end(
    ready + writer.end(pieces.includes(hitsOutputLimit), pieces.find((piece) => piece.cached)?.cached),
    encoding,
  );
}

export async function startMock() {
  const scripts = new Map();
  const services = new Map();
  const toolRuns = [];

  async function answer(request, response) {
    const body = await json(request);
    if (request.url === "/tool") {
      toolRuns.push(body);
      return response.end(JSON.stringify((await services.get(body.input.key)?.(body)) ?? `did ${body.input.key}`));
    }
    const vectors = embeddings(request.url, body);
    if (vectors) return response.setHeader("content-type", "application/json").end(JSON.stringify(vectors));
    const protocol = protocols.find(({ matches }) => matches(request.url));
    const seen = {
      ...protocol.read(body, request.url),
      body,
      url: request.url,
      headers: request.headers,
      closed: once(response, "close"),
    };
    // The time differs from run to run, so only `body` shows it.
    for (const message of seen.messages) message.text = message.text.replace(/^\[Now: [^\]]+\]\s*/, "");
    const { replies, requests } = scripts.get(seen.model);
    const number = requests.push(seen) - 1;
    const fault = findFault(seen);
    const reply = fault
      ? refuses(400, fault)
      : await (Array.isArray(replies) ? replies[number] : replies(seen, number));
    return play(
      reply ?? refuses(400, "The script has run out."),
      protocol,
      protocol.writer(signatureOf(seen.model)),
      response,
    );
  }

  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  server.keepAliveTimeout = 120_000;
  const { url, close } = await listen(server);
  return {
    url,
    /** Makes a model that gives these replies in order, or what a function of each request returns. */
    script(replies, name = `m${scripts.size}`) {
      const requests = [];
      scripts.set(name, { replies, requests });
      return { name, requests };
    },
    /** Decides what a test tool does when its input has this key. */
    onTool: (key, handler) => services.set(key, handler),
    toolRuns: (key) => toolRuns.filter(({ input }) => input.key === key),
    close,
  };
}

export const userTexts = ({ messages }) => messages.filter(({ role }) => role === "user").map(({ text }) => text);
export const toolOutputs = ({ messages }) => messages.flatMap(({ results }) => results.map(({ output }) => output));
