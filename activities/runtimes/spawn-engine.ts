import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

// The engine runs in a process group of its own, beside a shell that waits on a pipe from the worker. However that
// pipe closes, the shell ends the engine, deletes its home and ends the group.
const script = `(read _ <&3; kill -s KILL $$; rm -rf "$0" || rm -rf "$0"; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-`;

export function spawnEngine(
  [command, ...args]: string[],
  { home, env, signal }: { home: string; env: Record<string, string>; signal: AbortSignal },
): ChildProcessWithoutNullStreams {
  signal.throwIfAborted();
  const child = spawn("/bin/sh", ["-c", script, home, command!, ...args], {
    cwd: home,
    env: { ...env, HOME: home, TMPDIR: home, PATH: "/usr/bin:/bin" },
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  // The exit says what went wrong.
  for (const pipe of child.stdio) pipe?.on("error", () => {});
  signal.addEventListener("abort", () => child.stdio[3]?.destroy());
  return child as ChildProcessWithoutNullStreams;
}
