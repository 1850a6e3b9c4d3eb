import { fstatSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { text } from "node:stream/consumers";
import { existingSession, saveSession, type SessionOptions, settingsOf, workspaceOf } from "./choose-session.ts";
import { api, byId, patientApi } from "./connect.ts";
import { exitCodes, UsageError } from "./exit-codes.ts";
import { globalOptions, inert, note, printJson } from "./output.ts";
import { createPrompts } from "./prompts.ts";
import { connectionNotes, type Screen, showEvent } from "./show-event.ts";

export interface RunOptions extends SessionOptions {
  events?: boolean;
}

/** The answer goes to standard output and everything else to standard error, so that the answer can be piped. */
function plainScreen(showsAnswer: boolean): Screen {
  let midLine = false;
  const endLine = () => {
    if (midLine) process.stdout.write("\n");
    midLine = false;
  };
  return {
    endLine,
    answer(words) {
      if (!showsAnswer) return;
      process.stdout.write(inert(words));
      midLine = !words.endsWith("\n");
    },
    note(words) {
      if (process.stdout.isTTY) endLine();
      note(words);
    },
  };
}

async function readMessage(words: string[]): Promise<string> {
  const input = fstatSync(0);
  // A parent program often leaves a socket open that it never writes to.
  const isPiped = words.length > 0 ? input.isFIFO() || input.isFile() : !process.stdin.isTTY;
  const message = [words.join(" "), isPiped ? await text(process.stdin) : ""].filter(Boolean).join("\n\n");
  if (!message.trim()) throw new UsageError('Give a message or pipe one in. To talk, use "perdure chat".');
  return message;
}

export async function run(words: string[], options: RunOptions): Promise<void> {
  const content = await readMessage(words);
  const { agent, model, runtime, events } = options;
  const settings = settingsOf(options);
  let sessionId = await existingSession(options);
  if (settings && sessionId) await api().patch("/v1/sessions/{id}", { ...byId(sessionId), body: settings });
  else if (settings) sessionId = (await saveSession(undefined, options)).id;

  const screen = plainScreen(!events && !globalOptions.json);
  const body = { content, agent, model, runtime, ...(sessionId ? { sessionId } : { workspace: workspaceOf(options) }) };
  const turn = await api().chat(body, { onConnection: connectionNotes(screen) });
  const cancel = () =>
    void api()
      .cancel(turn.turnId)
      .catch(() => process.exit(exitCodes.cancelled));
  process.on("SIGINT", cancel);

  async function ask(line: string, signal: AbortSignal): Promise<string | undefined> {
    using terminal = createInterface({ input: process.stdin, output: process.stderr });
    const reply = await terminal.question(line, { signal }).catch(() => undefined);
    if (reply === undefined && !signal.aborted) cancel();
    return reply;
  }
  // What is piped in is the message or data, and must never pass for consent.
  const prompts = createPrompts(screen, process.stdin.isTTY ? ask : undefined);

  for await (const event of turn) {
    if (events) printJson(event);
    await showEvent(event, screen, prompts);
    if (event.type === "turn.ended") process.exitCode = exitCodes[event.status];
  }
  if (globalOptions.json && !events) printJson(await patientApi().get("/v1/turns/{id}", byId(turn.turnId)));
  if (process.stderr.isTTY) screen.note(`To go on: --session ${turn.sessionId}`);
}
