import { glob, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";
import { notice } from "../../prompt/compile-messages.ts";
import { toBlocks } from "../../providers/anthropic-request.ts";
import { classify } from "../../providers/errors/classify.ts";
import type { Driver, Launch } from "../driver.ts";
import { readLines } from "../read-lines.ts";
import { relay } from "../relay.ts";
import { toolServer } from "./tool-server.ts";
import { conversationIn, extend } from "./transcript.ts";

/** As much of the SDK as is used here. It is an optional peer, so its own types may be absent. */
interface Sdk {
  query(input: {
    prompt: AsyncIterable<object>;
    options: object;
  }): AsyncIterator<{ type: string; is_error?: boolean; result?: string }, undefined>;
}

const environment = ({ home, gatewayUrl, provider, request }: Launch) => ({
  CLAUDE_CONFIG_DIR: home,
  ANTHROPIC_BASE_URL: gatewayUrl,
  // The variable tells it which kind of credential there is. The gateway adds the real one.
  [provider.subscription ? "CLAUDE_CODE_OAUTH_TOKEN" : "ANTHROPIC_API_KEY"]: "held-by-the-gateway",
  ...(request.maxOutputTokens && { CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(request.maxOutputTokens) }),
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_EAGER_FLUSH: "1",
  // Retries, deadlines, compaction, memory and the catalog are Perdure's.
  CLAUDE_CODE_MAX_RETRIES: "0",
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: "1",
  API_TIMEOUT_MS: "86400000",
  DISABLE_COMPACT: "1",
  CLAUDE_CODE_BLOCKING_LIMIT_OVERRIDE: "1000000000",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  ENABLE_TOOL_SEARCH: "false",
  // Tools keep their names, and their descriptions and results stay whole.
  CLAUDE_AGENT_SDK_MCP_NO_PREFIX: "1",
  CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH: "100000",
  MAX_MCP_OUTPUT_TOKENS: "1000000",
  CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: "0",
  // It would tell the model about this host, and name its own home as the working folder.
  CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO: "1",
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_CURRENT_DATE: "1",
  CLAUDE_CODE_TOTAL_TOKENS_REMINDER: "off",
});

type Command = { command: string; args: string[]; env: Record<string, string> };

/** The SDK skips what it cannot parse, and would wait on. */
function spawnWatched({ spawn }: Launch, { command, args, env }: Command) {
  const child = spawn(command, args, env);
  readLines(child.stdout, (error) => child.emit("error", error));
  return Object.assign(child, { stdout: child.stdout.pipe(new PassThrough()) });
}

async function run(launch: Launch): Promise<string> {
  const { home, request, unseen } = launch;
  const { model, reasoningEffort: effort } = request;
  const sdk = (await import(pathToFileURL(launch.path).href)) as Sdk;
  // A turn starts with words, and the engine drops results that come in their place.
  const messages = unseen.at(-1)!.role === "user" ? unseen : [...unseen, notice("Carry on.")];
  const { sessionId, lastId, file } = extend(launch.thread ?? "", messages.slice(0, -1), model);
  const resume = join(home, `${sessionId}.jsonl`);
  if (lastId) await writeFile(resume, file);

  async function* prompt() {
    const content = messages.at(-1)!.parts.flatMap(toBlocks);
    yield { type: "user", parent_tool_use_id: null, message: { role: "user", content } };
    // Tool calls travel over the same input, so it stays open.
    await new Promise(() => {});
  }
  const options = {
    // Without the last id, it would make up an answer to results that have none yet.
    ...(lastId ? { resume, resumeSessionAt: lastId } : { sessionId }),
    model,
    cwd: home,
    env: environment(launch),
    // Or it would ask the model for one.
    title: "Perdure",
    systemPrompt: { type: "custom", prompt: request.system, snapshot: false },
    thinking: effort === "none" ? { type: "disabled" } : { type: "adaptive", display: "summarized" },
    ...(effort && effort !== "none" && { effort }),
    // Or "@/some/path" would read that file, and "/name" run a command.
    verbatimPrompts: true,
    tools: [],
    settingSources: [],
    strictMcpConfig: true,
    mcpServers: { perdure: { type: "sdk", name: "perdure", instance: toolServer(launch) } },
    permissionMode: "default",
    // Its only tools are ours, which are checked when they are journalled.
    canUseTool: async (_name: string, updatedInput: object) => ({ behavior: "allow", updatedInput }),
    spawnClaudeCodeProcess: (how: Command) => spawnWatched(launch, how),
  };
  // Leaving a for-await loop would wait for the engine to exit by itself.
  const output = sdk.query({ prompt: prompt(), options });
  let { value: message } = await output.next();
  while (message && message.type !== "result") ({ value: message } = await output.next());
  if (!message) throw new Error("Its output ended before its turn did.");
  if (message.is_error) {
    const failure = classify({ body: message.result });
    throw failure.reason === "context_overflow" ? failure : new Error(message.result ?? JSON.stringify(message));
  }
  const [written] = await Array.fromAsync(glob(`**/${sessionId}.jsonl`, { cwd: home }));
  return conversationIn(await readFile(join(home, written!), "utf8"));
}

export const claude: Driver = {
  run,
  exchange(asked, provider, request, options) {
    const { subscription, apiKey = "" } = provider;
    const credential: Record<string, string> = subscription
      ? { authorization: `Bearer ${subscription.token}` }
      : { "x-api-key": apiKey };
    return relay(asked, provider, request, { ...options, credential });
  },
};
