// The process that runs a worker's commands. The sandbox library blocks, takes over signals and guards its working
// folder, so it is kept out of the worker, and so is a flood of output. It ends its commands when the worker goes.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { guardKernel } from "./guard-kernel.ts";
import type { FromRunner, Job, Outcome, ToRunner } from "./job.ts";
import type { Programs } from "./programs.ts";
import { runJob } from "./run-job.ts";

const { bwrap, socat, scratch } = JSON.parse(process.argv[2]!) as Programs & { scratch: string };
const helpers = join(dirname(fileURLToPath(import.meta.resolve("@anthropic-ai/sandbox-runtime"))), "../vendor");
const isLinuxRoot = process.platform === "linux" && process.getuid?.() === 0;

/** Each command registers its own hosts. */
const network = { allowedDomains: [], deniedDomains: [] };

let started: Promise<void> | undefined;
const start = () =>
  SandboxManager.initialize({
    network,
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
    // The library would let every command write there, and so pass files from one user to another.
    credentials: { files: ["/tmp/claude", "/private/tmp/claude"].map((path) => ({ path, mode: "deny" })) },
    bwrapPath: bwrap,
    socatPath: socat,
    // Before each command it searches its working folder for files to guard. That folder has none.
    ripgrep: { command: "true" },
  });

// The script is passed in a variable, so no shell outside the sandbox ever parses it.
const command = 'eval "$PERDURE_SCRIPT"';

async function run(job: Job, signal: AbortSignal, show: (text: string) => void): Promise<Outcome> {
  if (!job.bounds) return runJob(`/bin/bash -c 'trap "kill -9 \\$(jobs -p) 2>&-" EXIT; ${command}'`, job, signal, show);
  await (started ??= start());
  const { filesystem, hosts } = job.bounds;
  const commandId = randomUUID();
  const own = [scratch, helpers].map((path) => ({ path, literal: true as const }));
  const custom = { network, filesystem: { ...filesystem, allowRead: [...(filesystem.allowRead ?? []), ...own] } };
  using cleanup = new DisposableStack();
  SandboxManager.registerCommandNetworkLists(commandId, { allowedDomains: hosts });
  cleanup.defer(() => SandboxManager.unregisterCommandNetworkLists(commandId));
  const line = await SandboxManager.wrapWithSandbox(command, "/bin/bash", custom, signal, { commandId });
  cleanup.defer(() => SandboxManager.cleanupAfterCommand());
  const { output, end } = await runJob(isLinuxRoot ? guardKernel(line) : line, job, signal, show);
  const refused = SandboxManager.getSandboxViolationStore().getViolationsForCommand(commandId);
  const notes = [...new Set(refused.map((each) => `\n[Sandbox: ${each.line}]`))].slice(0, 5);
  return { output: output + notes.join(""), end };
}

const running = new Map<string, { stop: AbortController; done: Promise<unknown> }>();
const send = (message: FromRunner) => process.send!(message, () => {});

process.on("message", (message: ToRunner) => {
  const { id } = message;
  if ("stop" in message) return running.get(id)?.stop.abort();
  const stop = new AbortController();
  const done = run(message.job, stop.signal, (text) => send({ id, text }))
    .catch((error: Error): Outcome => ({ output: error.message, end: "not_started" }))
    .then((outcome) => (running.delete(id), send({ id, outcome })));
  running.set(id, { stop, done });
});

async function leave() {
  await Promise.all([...running.values()].map(({ stop, done }) => (stop.abort(), done)));
  await SandboxManager.reset();
  rmSync(scratch, { recursive: true, force: true });
  process.exit();
}

// At these signals the library stops its proxy, which leaves this process of no use.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void leave());
if (process.connected) process.once("disconnect", () => void leave());
else await leave();
