import { createInterface } from "node:readline/promises";
import { text } from "node:stream/consumers";
import { styleText } from "node:util";
import type { SessionEvent } from "../schema/event.ts";
import { request } from "./connect.ts";
import { failedRequests } from "./failed-requests.ts";
import { turnEvents } from "./turn-events.ts";

export interface RunOptions {
  session?: string;
  agent?: string;
  model?: string;
  workspace?: string;
  here?: boolean;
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

async function askApproval(
  screen: Screen,
  event: Extract<SessionEvent, { type: "approval.requested" }>,
  cancel: () => void,
) {
  const path = `/v1/approvals/${event.approvalId}`;
  screen.note(`${event.name} ${JSON.stringify(event.input)} needs approval.`);
  if (!process.stdin.isTTY) return screen.note(`To give it: POST ${path} {"decision":"allow"}`);
  using terminal = createInterface({ input: process.stdin, output: process.stderr });
  const reply = await terminal.question("Allow it? [y/N] ").catch(() => undefined);
  if (reply === undefined) return cancel();
  const decision = /^y(es)?$/i.test(reply.trim()) ? "allow" : "deny";
  await request("POST", path, { decision }).catch((error: Error) => screen.note(error.message));
}

export async function run(words: string[], options: RunOptions): Promise<void> {
  const { session: sessionId, agent, model } = options;
  const workspace = options.here ? { folder: process.cwd() } : options.workspace;
  const content = words.length > 0 || process.stdin.isTTY ? words.join(" ") : await text(process.stdin);
  const response = await request("POST", "/v1/chat", { content, sessionId, agent, model, workspace });
  const screen = new Screen();
  const cancel = () => {
    const path = `/v1/turns/${response.headers.get("x-perdure-turn")}/cancel`;
    request("POST", path).catch(() => process.exit(exitCodes.cancelled));
  };
  process.on("SIGINT", cancel);

  for await (const event of turnEvents(response)) {
    if (event.type === "text.delta") screen.answer(event.text);
    else if (event.type === "tool.started") screen.note(`→ ${event.name} ${JSON.stringify(event.input).slice(0, 200)}`);
    else if (event.type === "tool.output") screen.note(event.text.trimEnd());
    else if (event.type === "tool.finished" && event.status !== "ok")
      screen.note(`  ${event.status}: ${event.output.slice(0, 200)}`);
    else if (event.type === "approval.requested") await askApproval(screen, event, cancel);
    else if (event.type === "turn.waiting" && event.waitingFor !== "approval") {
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
