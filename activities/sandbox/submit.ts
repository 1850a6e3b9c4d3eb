import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { addAbortListener } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ownFile } from "../../infra/own-file.ts";
import type { FromRunner, Job, Outcome, ToRunner } from "./job.ts";
import { sandboxPrograms } from "./programs.ts";
import { killGroup } from "./run-job.ts";

const listeners = new Map<string, (message: FromRunner) => void>();
let runner: ChildProcess | undefined;

function startRunner(): ChildProcess {
  const env = Object.entries(process.env).filter(([name]) => /^(HOME|(HTTPS?|NO)_PROXY)$/i.test(name));
  const scratch = mkdtempSync(join(tmpdir(), "perdure-sandbox-"));
  // In a process group of its own, so that Ctrl-C lets running commands finish.
  const child = fork(ownFile("./runner.ts", import.meta.url), [JSON.stringify({ ...sandboxPrograms(), scratch })], {
    env: { ...Object.fromEntries(env), PATH: "/usr/bin:/bin", TMPDIR: scratch },
    cwd: scratch,
    execArgv: [],
    detached: true,
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  function lost() {
    if (runner !== child) return;
    runner = undefined;
    killGroup(child.pid);
    rmSync(scratch, { recursive: true, force: true });
    for (const [id, listener] of listeners) listener({ id, outcome: { output: "", end: "lost" } });
  }
  child.on("message", (message: FromRunner) => listeners.get(message.id)?.(message));
  child.on("exit", lost).on("error", lost).unref();
  return child;
}

/** Has the runner, which starts with the first command, run a job to its end. */
export async function submit(job: Job, signal: AbortSignal, show?: (text: string) => void): Promise<Outcome> {
  signal.throwIfAborted();
  const id = randomUUID();
  const child = (runner ??= startRunner());
  const send = (message: ToRunner) => child.send(message, () => {});
  const { promise, resolve } = Promise.withResolvers<Outcome>();
  listeners.set(id, (message) => ("text" in message ? show?.(message.text) : resolve(message.outcome)));
  child.channel?.ref();
  send({ id, job });
  using _listener = addAbortListener(signal, () => send({ id, stop: true }));
  const outcome = await promise;
  listeners.delete(id);
  if (listeners.size === 0) child.channel?.unref();
  return outcome;
}
