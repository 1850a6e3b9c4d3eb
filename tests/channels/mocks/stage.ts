// What the mocks of Discord, Slack, Feishu, QQ and WeChat have in common.
import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { Marked } from "marked";
import { WebSocketServer } from "ws";
import { eventually } from "../../support/wait.ts";
import type { Fault, Shown } from "./platform.ts";

const reader = new Marked({ tokenizer: { url: () => undefined } });
const entities = { lt: "<", gt: ">", quot: '"', amp: "&" };

export function readMarkdown(markdown: string) {
  const html = reader.parse(markdown, { async: false });
  return html
    .replace(/<[^>]*>/g, "")
    .replace(/&(?:#(\d+)|(lt|gt|quot|amp));/g, (_, code, name) => entities[name] ?? String.fromCodePoint(Number(code)))
    .trim();
}

export async function startStage() {
  const app = new Hono();
  const server = serve({
    fetch: app.fetch,
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  }) as import("node:http").Server;
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  const sockets = new WebSocketServer({ server });
  const messages: (Shown & { chat: string; key?: string })[] = [];
  const faults = new Map<string, Fault>();
  const pauses = new Map<string, number>();
  const files = new Map<string, Buffer>();
  const violations: string[] = [];
  let [count, inboundUrl] = [1000, ""];
  const nextId = () => String(++count);
  app.onError(
    (error, context) => (violations.push(`The mock could not read a request: ${error.stack}`), context.text("", 500)),
  );
  app.notFound((context) => (violations.push(`No such route: ${context.req.path}`), context.text("", 404)));
  const post = (body: string, headers: Record<string, string>) =>
    fetch(inboundUrl, { method: "POST", body, headers: { "content-type": "application/json", ...headers } });

  return {
    app,
    origin,
    socketUrl: origin.replace("http", "ws"),
    sockets,
    files,
    nextId,
    post,
    /** Posts until it is acknowledged, as platforms do. */
    deliver: (body: string, headers: Record<string, string>) =>
      eventually(async () => (await post(body, headers)).ok, "an acknowledgement"),
    keep(data: Buffer) {
      const id = nextId();
      files.set(id, data);
      return id;
    },
    /** Notes it, and says whether the rule was broken. */
    forbid: (broken: unknown, what: string) => Boolean(broken) && violations.push(what) > 0,
    /** The fault that a send or edit meets. */
    faultIn(chat: string, formatted: boolean): Fault | undefined {
      if (Date.now() < (pauses.get(chat) ?? 0)) violations.push("Tried again before the wait was over");
      const fault = faults.get(chat);
      if (fault === "rate_limited") {
        faults.delete(chat);
        pauses.set(chat, Date.now() + 950);
      }
      return fault === "bad_format" && !formatted ? undefined : fault;
    },
    sentBefore: (key?: string) => key && messages.find((message) => message.key === key)?.id,
    show(chat: string, message: Partial<Shown>, key?: string) {
      const blank = { text: "", formatted: false, buttons: [], edits: 0, pingsEveryone: false };
      messages.push({ ...blank, ...message, id: nextId(), chat, key });
      return messages.at(-1)!.id;
    },
    find: (id: string) => messages.find((message) => message.id === id),
    edit: (message: Shown, change: Partial<Shown>) => Object.assign(message, change, { edits: message.edits + 1 }),
    common: {
      violations,
      attach: (url: string) => void (inboundUrl = url),
      shown: (chat: string) => messages.filter((message) => message.chat === chat),
      fail(chat: string, fault: Fault) {
        faults.set(chat, fault);
        return () => void faults.delete(chat);
      },
      async close() {
        for (const socket of sockets.clients) socket.terminate();
        server.closeAllConnections();
        await new Promise((resolve) => server.close(resolve));
      },
    },
  };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;

/** Delivers an event now, and again when asked. */
export async function delivered(deliver: () => unknown) {
  await deliver();
  return {
    again: async () => {
      await deliver();
    },
  };
}
