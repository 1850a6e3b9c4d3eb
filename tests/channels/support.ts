import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { startVendors } from "../media/vendors.ts";
import { userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import type { MockPlatform, Said } from "./mocks/platform.ts";

export const maxFileBytes = 100_000;
const range = (from: number) => Array.from({ length: 1000 }, (_, at) => String(from + at));
const allowed = range(100_000);

/** Its transcript of a recording is what follows `SPOKEN:` in it. */
async function startTranscriber() {
  const server = createServer(async (request, response) => {
    if (request.method === "GET") return void response.writeHead(404).end();
    const form = await new Response(await buffer(request), { headers: request.headers }).formData();
    const [, text] = (await form.get("file").text()).split("SPOKEN:");
    const heard = text !== undefined && form.get("model") === "ear" && request.url === "/v1/audio/transcriptions";
    const answer = JSON.stringify({ text, usage: { type: "duration", seconds: 4 } });
    response.writeHead(heard ? 200 : 500, { "content-type": "application/json" }).end(answer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** One Perdure with a channel for each platform. Its model follows the script of the topic that a session mentions. */
export async function startChannels(
  platforms: Record<string, MockPlatform>,
  { config = {}, settings = {}, ...options } = {},
) {
  const [transcriber, painters] = await Promise.all([startTranscriber(), startVendors()]);
  const shared = { allow: allowed, model: "chat/bot", transcriptionModel: "voice/ear", maxFileBytes, ...settings };
  const channels = Object.entries(platforms).map(([name, { platform, config: own }]) => [
    name,
    { platform, ...own, ...shared },
  ]);
  const voice = {
    protocol: "openai-chat",
    baseUrl: `http://127.0.0.1:${transcriber.address().port}/v1`,
    apiKey: "dummy",
  };
  const whole = {
    ...config,
    providers: { voice, openai: painters.config.providers.openai },
    channels: { ...config.channels, ...Object.fromEntries(channels) },
  };
  const perdure = await startPerdure({ ...options, config: whole });
  function editChannel(name: string, changes: object) {
    Object.assign(whole.channels[name], changes);
    perdure.writeConfig(whole);
  }
  const scripts = new Map();
  const unscripted = [];
  perdure.mock.script((request) => {
    const script = scripts.get(/topic(\d+)/.exec(userTexts(request).join())?.[1]);
    if (!script) return (unscripted.push(request), "No script");
    const number = script.requests.push(request) - 1;
    return Array.isArray(script.replies) ? script.replies[number] : script.replies(request, number);
  }, "bot");
  for (const [name, platform] of Object.entries(platforms))
    platform.attach(`${perdure.api.url}/v1/channels/${name}/inbound`);

  let count = 0;
  /** A new person, who is allowed unless a `stranger`, in a private chat or a new `group`. */
  function person(channel: string, replies = [], { stranger = false, group = false as boolean | string } = {}) {
    const platform = platforms[channel];
    const from = stranger ? String(200_000 + count++) : allowed[count++];
    const place = { from, group: group === true ? String(300_000 + count) : group || undefined };
    const chat = place.group ?? from;
    const requests = [];
    scripts.set(from, { replies, requests });
    const shown = () => platform.shown(chat);
    const say = (text: string, more: Partial<Said> = {}) =>
      platform.say({ ...place, text, mention: Boolean(group), ...more });
    return {
      ...place,
      chat,
      requests,
      shown,
      say,
      topic: `topic${from}`,
      userId: `${channel}:${from}`,
      texts: () => shown().map(({ text }) => text),
      /** The first message of a session, which picks its script. */
      begin: (more?: Partial<Said>) => say(`topic${from}`, more),
      press: (message, data: string) => platform.press(place, message, data),
      sees: (pattern: RegExp) =>
        eventually(() => {
          const found = shown().find(({ text }) => pattern.test(text));
          return found ?? assert.fail(`It shows ${JSON.stringify(shown().map(({ text }) => text.slice(0, 200)))}`);
        }, `${pattern} in ${channel} ${chat}`),
      /** Its row in the admin's list, once that passes the check. */
      thread: (check = (_thread): unknown => true) =>
        eventually(
          async () => {
            const { items } = await perdure.api.get("/v1/admin/channel-threads?limit=1000");
            return items.find((each) => each.channel === channel && each.userId.endsWith(chat) && check(each));
          },
          `a thread with ${String(check)}`,
        ),
    };
  }
  async function close() {
    await perdure.close();
    await Promise.all(Object.values(platforms).map((platform) => platform.close()));
    transcriber.close();
    painters.close();
  }
  return { perdure, person, editChannel, unscripted, close };
}

export const codeOf = ({ text }) => /deny ([\da-f]{4})/.exec(text)[1];

/** Paragraphs that take several messages on any platform but Feishu, each with a word of its own. */
export const longText = (paragraphs: number) =>
  Array.from({ length: paragraphs }, (_, at) => `Part${at} ${"of a long 🙂 answer ".repeat(20)}end${at}`).join("\n\n");

export const withoutSpace = (texts: string[]) => texts.join("").replace(/\s/g, "");
