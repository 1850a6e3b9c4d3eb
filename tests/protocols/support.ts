import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { HttpAgent } from "@ag-ui/client";
import * as ai from "ai";
import OpenAI from "openai";
import { adminKey } from "../support/client.ts";
import { listen } from "../support/listen.ts";
import { userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";

export const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** The state that a UI framework gives `useChat`. */
class Chat extends ai.AbstractChat {
  constructor({ messages = [], ...options }) {
    const state = {
      status: "ready",
      messages,
      pushMessage: (message) => (state.messages = [...state.messages, structuredClone(message)]),
      popMessage: () => (state.messages = state.messages.slice(0, -1)),
      replaceMessage: (index, message) => (state.messages = state.messages.with(index, structuredClone(message))),
      snapshot: (value) => structuredClone(value),
    };
    super({ ...options, state });
  }
}

export const uiText = ({ parts }) => parts.map((part) => (part.type === "text" ? part.text : "")).join("");
export const uiTools = ({ parts }) => parts.filter(ai.isToolUIPart);

/** Perdure and the protocols' real clients. These name no model, so a conversation's first words pick its script. */
export async function startWithClients(options = {}) {
  const linked = { hits: 0, url: "", beforeAnswer: undefined };
  const files = createServer(async (_, response) => {
    linked.hits++;
    await linked.beforeAnswer?.();
    response.setHeader("content-type", "image/png").end(Buffer.from(png, "base64"));
  });
  linked.url = `${(await listen(files.unref())).url}/dot.png`;
  const config = () => ({
    agents: { main: { instructions: "Be brief." }, other: {} },
    web: { privateHosts: [new URL(linked.url).host] },
  });
  const perdure = await startPerdure({ ...options, config });
  const scripts = new Map();
  perdure.mock.script((request) => {
    const found = scripts.get(/topic-\d+/.exec(userTexts(request).join())?.[0]);
    return found?.replies[found.requests.push(request) - 1];
  }, "default");
  const { url } = perdure.api;
  const bearer = (key) => ({ authorization: `Bearer ${key}` });
  return {
    perdure,
    linked,
    script(...replies) {
      const topic = `topic-${scripts.size}`;
      scripts.set(topic, { replies, requests: [] });
      return { topic, requests: scripts.get(topic).requests };
    },
    openAi: (more) => new OpenAI({ baseURL: `${url}/v1`, apiKey: adminKey, ...more }),
    uiChat: ({ key = adminKey, transport = {}, ...more } = {}) =>
      new Chat({
        transport: new ai.DefaultChatTransport({ api: `${url}/v1/ai-sdk/chat`, headers: bearer(key), ...transport }),
        ...more,
      }),
    agUi: (content, key = adminKey) =>
      new HttpAgent({
        url: `${url}/v1/ag-ui`,
        headers: bearer(key),
        initialMessages: [{ id: randomUUID(), role: "user", content }],
      }),
  };
}
