import { spawn } from "node:child_process";
import { addAbortListener, once } from "node:events";
import { constants } from "node:os";
import { StringDecoder } from "node:string_decoder";
import type { Job, Outcome } from "./job.ts";
import { OutputEnds } from "./output-ends.ts";

const keptBytes = 256 * 1024;
const showEveryMs = 100;

export function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // It has already gone.
  }
}

/** Runs a shell line that runs the job's script. `show` gets the start of the output as it comes. */
export async function runJob(line: string, job: Job, signal: AbortSignal, show: (text: string) => void) {
  signal.throwIfAborted();
  // Node's pipes are sockets, which a script cannot open as /dev/stdout. With `cat` between, it has a real pipe.
  const child = spawn("/bin/bash", ["--norc", "-c", `exec ${line} > >(exec cat) 2>&1`], {
    cwd: job.cwd,
    env: { PATH: "/usr/bin:/bin", PERDURE_SCRIPT: job.script },
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  let stopped: Outcome["end"] | undefined;
  function stop(why: Outcome["end"]) {
    stopped ??= why;
    killGroup(child.pid);
  }
  using _timer = setTimeout(stop, job.timeoutMs, "timeout");
  using _listener = addAbortListener(signal, () => stop("cancelled"));

  const ends = new OutputEnds(keptBytes);
  const decoder = new StringDecoder();
  let unshown = "";
  function flush() {
    if (unshown) show(unshown);
    unshown = "";
  }
  using _flushes = setInterval(flush, showEveryMs);
  child.stdout.on("data", (chunk: Buffer) => {
    if (ends.total < keptBytes) unshown += decoder.write(chunk.subarray(0, keptBytes - ends.total));
    ends.add(chunk);
    if (ends.total > job.maxOutputBytes) stop("too_much_output");
  });

  const [code, killedBy] = (await once(child, "close")) as [number | null, NodeJS.Signals];
  killGroup(child.pid);
  flush();
  return { output: ends.toString(), end: stopped ?? code ?? 128 + constants.signals[killedBy] } satisfies Outcome;
}
