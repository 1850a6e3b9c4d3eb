// A provider whose every byte the test writes, for what the mock's scripts cannot say.
import { createServer } from "node:http";
import { crc32 } from "node:zlib";
import type { ModelRequest } from "../../activities/providers/provider.ts";
import { streamModel } from "../../activities/providers/stream-model.ts";
import { provider } from "../../schema/config/providers.ts";
import { listen } from "../support/listen.ts";
import { anthropic } from "../support/mock/anthropic.ts";
import { bedrock } from "../support/mock/bedrock.ts";
import { gemini } from "../support/mock/gemini.ts";
import { ollama } from "../support/mock/ollama.ts";
import { openaiChat } from "../support/mock/openai-chat.ts";
import { openaiResponses } from "../support/mock/openai-responses.ts";

const dialects = { "openai-chat": openaiChat, "openai-responses": openaiResponses, anthropic, gemini, bedrock, ollama };
export const protocols = Object.keys(dialects);

export async function startRawProvider() {
  const raw = {
    url: "",
    requests: 0,
    /** Decides how requests are answered from now on, and counts them from zero. */
    answer: (next) => void ([handler, raw.requests] = [next, 0]),
    close: () => (server.closeAllConnections(), server.close()),
    [Symbol.asyncDispose]: async () => void raw.close(),
  };
  let handler;
  const server = createServer((request, response) => {
    raw.requests++;
    request.resume().once("end", () => handler(response));
  });
  raw.url = (await listen(server)).url;
  return raw;
}

/** Opens a 200 stream. `write` takes what the protocol's `writer` makes. */
export function openStream(response, protocol) {
  const { contentType = "text/event-stream", encoding = "utf8", writer } = dialects[protocol];
  response.writeHead(200, { "content-type": contentType }).flushHeaders();
  return { writer: writer("signed"), write: (text) => new Promise((sent) => response.write(text, encoding, sent)) };
}

/** A frame of AWS's event stream that carries an exception, as latin1 text. */
export function exceptionFrame(type, body) {
  const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const headers = Buffer.concat(
    Object.entries({ ":message-type": "exception", ":exception-type": type }).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const lengths = Buffer.concat([uint32(16 + headers.length + Buffer.byteLength(body)), uint32(headers.length)]);
  const frame = Buffer.concat([lengths, uint32(crc32(lengths)), headers, Buffer.from(body)]);
  return Buffer.concat([frame, uint32(crc32(frame))]).toString("latin1");
}

/** Calls the URL through the protocol's SDK. Gives what was thrown, or the events of an answer. */
export function attempt(protocol, baseUrl, options = {}) {
  const messages: ModelRequest["messages"] = [{ role: "user", parts: [{ type: "text", text: "Go" }] }];
  const request = { model: "m", system: "", messages, tools: [], toolChoice: "auto" as const };
  const settings = provider.parse({ protocol, baseUrl, apiKey: "dummy" });
  const signal = new AbortController().signal;
  return Array.fromAsync(streamModel(settings, request, { signal, totalMs: 60_000, ...options })).catch(
    (error) => error,
  );
}
