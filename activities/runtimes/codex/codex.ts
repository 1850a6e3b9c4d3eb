import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { toInput } from "../../providers/openai-responses-input.ts";
import type { PromptMessage } from "../../providers/provider.ts";
import type { Driver, Launch } from "../driver.ts";
import { relay } from "../relay.ts";
import { startAppServer } from "./app-server.ts";
import { furnishHome } from "./home.ts";
import { proxy } from "./responses-proxy.ts";

interface Thread {
  id: string;
  /** Of its rollout file. */
  path: string;
}

/** Another protocol's signatures have no place in a thread. The proxy puts them back. */
const unsigned = (message: PromptMessage): PromptMessage => ({
  ...message,
  parts: message.parts.map((part) => ({ ...part, signature: undefined })),
});

/** Codex takes no bare string for a message's content. */
const listingText = (item: object): object =>
  "content" in item && typeof item.content === "string"
    ? { ...item, content: [{ type: "output_text", text: item.content }] }
    : item;

async function run(launch: Launch): Promise<string> {
  const { home, provider, request, unseen } = launch;
  await furnishHome(launch);
  const saved = launch.thread && (JSON.parse(launch.thread) as Thread & { rollout: string });
  if (saved) {
    await mkdir(join(home, "sessions"));
    await writeFile(join(home, "sessions", basename(saved.path)), saved.rollout);
  }

  const server = startAppServer(launch);
  const clientInfo = { name: "perdure", version: "1" };
  await server.request("initialize", { clientInfo, capabilities: { experimentalApi: true } });
  server.notify("initialized");
  const settings = {
    model: request.model,
    baseInstructions: request.system,
    cwd: home,
    sandbox: "read-only",
    approvalPolicy: "never",
  };
  const dynamicTools = request.tools.map(({ name, description, inputSchema }) => ({
    type: "function",
    name,
    description,
    inputSchema,
  }));
  const { thread } = await (saved
    ? server.request<{ thread: Thread }>("thread/resume", { ...settings, threadId: saved.id, excludeTurns: true })
    : server.request<{ thread: Thread }>("thread/start", { ...settings, dynamicTools, environments: [] }));

  // The user's words go in as an item too: a turn's input has a limit of 1 MB, and is searched for mentions.
  const items = toInput(provider.subscription ? unseen : unseen.map(unsigned), false).map(listingText);
  await server.request("thread/inject_items", { threadId: thread.id, items });
  await server.request("turn/start", {
    threadId: thread.id,
    input: [],
    environments: [],
    effort: request.reasoningEffort,
  });
  await server.turnEnded;
  return JSON.stringify({ id: thread.id, path: basename(thread.path), rollout: await readFile(thread.path, "utf8") });
}

export const codex: Driver = {
  run,
  exchange: (asked, provider, request, options) =>
    provider.subscription
      ? relay(asked, provider, request, { ...options, credential: {} })
      : proxy(asked, provider, request, options),
};
