import { text } from "node:stream/consumers";
import { styleText } from "node:util";
import type { Session } from "../schema/session.ts";
import { request, requestJson } from "./connect.ts";
import { failedRequests } from "./failed-requests.ts";
import { createPrompts } from "./prompts.ts";
import { turnEvents } from "./turn-events.ts";

export interface RunOptions {
  session?: string;
  agent?: string;
  model?: string;
  runtime?: string;
  workspace?: string;
  here?: boolean;
  mode?: string;
  reviewer?: string;
  profile?: string;
  plan?: boolean;
}

const exitCodes = { completed: 0, failed: 1, cancelled: 130 };

/** A model's text must not be able to drive the terminal. */
const inert = (words: string) => words.replace(/[^\P{Cc}\n\t]/gu, "");

/** The answer goes to standard output and everything else to standard error, so that the answer can be piped. */
class Screen {
  #midLine = false;

  answer(words: string): void {
    process.stdout.write(process.stdout.isTTY ? inert(words) : words);
    this.#midLine = !words.endsWith("\n");
  }

  endLine(): void {
    if (this.#midLine) process.stdout.write("\n");
    this.#midLine = false;
  }

  note(words: string): void {
    if (process.stdout.isTTY) this.endLine();
    console.error(styleText("dim", inert(words), { stream: process.stderr }));
  }
}

/** Where the message goes. Settings that `/v1/chat` does not take are put on the session first. */
async function destination(options: RunOptions): Promise<object> {
  const { session: sessionId, agent, model, mode: permissionMode, reviewer, profile, plan: planMode } = options;
  const workspace = options.here ? { folder: process.cwd() } : options.workspace;
  const settings = { permissionMode, reviewer, profile, planMode };
  if (Object.values(settings).every((value) => value === undefined)) return { sessionId, workspace };
  if (!sessionId) {
    const { id } = await requestJson<Session>("POST", "/v1/sessions", { ...settings, agent, model, workspace });
    return { sessionId: id };
  }
  await request("PATCH", `/v1/sessions/${sessionId}`, settings);
  return { sessionId, workspace };
}

export async function run(words: string[], options: RunOptions): Promise<void> {
  const { agent, model, runtime } = options;
  const content = words.length > 0 || process.stdin.isTTY ? words.join(" ") : await text(process.stdin);
  const response = await request("POST", "/v1/chat", {
    content,
    agent,
    model,
    runtime,
    ...(await destination(options)),
  });
  const screen = new Screen();
  const cancel = () => {
    const path = `/v1/turns/${response.headers.get("x-perdure-turn")}/cancel`;
    request("POST", path).catch(() => process.exit(exitCodes.cancelled));
  };
  process.on("SIGINT", cancel);
  const prompts = createPrompts((words) => screen.note(words), cancel);

  for await (const event of turnEvents(response)) {
    if (event.type === "text.delta") screen.answer(event.text);
    else if (event.type === "tool.started") screen.note(`→ ${event.name} ${JSON.stringify(event.input).slice(0, 200)}`);
    else if (event.type === "tool.output") screen.note(event.text.trimEnd());
    else if (event.type === "tool.finished" && event.status !== "ok")
      screen.note(`  ${event.status}: ${event.output.slice(0, 200)}`);
    else if (event.type === "batch.started")
      screen.note(`To follow it: perdure batches show ${event.batchId} --wait 240`);
    else if (event.type === "approval.requested") prompts.add(event);
    else if (event.type === "approval.resolved") prompts.drop(event.approvalId);
    else if (event.type === "turn.waiting" && !["approval", "answer"].includes(event.waitingFor)) {
      screen.note(`Waiting (${event.waitingFor}) until ${event.until}. ${event.message ?? ""}`.trim());
    } else if (event.type === "turn.ended") {
      screen.endLine();
      if (event.status !== "completed")
        screen.note(`The turn ${event.error ? `failed. ${event.error.message}` : "was cancelled."}`);
      if (event.error) for (const line of await failedRequests(event.turnId)) screen.note(line);
      if (process.stderr.isTTY) screen.note(`To go on: --session ${event.sessionId}`);
      process.exitCode = exitCodes[event.status];
    }
  }
}
