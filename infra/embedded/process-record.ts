import { spawnSync } from "node:child_process";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readHomeFile, SetupError } from "../settings.ts";

/** When the process started, which tells it from a later one with the same pid. Empty if it is gone or a zombie. */
function startTime(pid: number): string {
  if (process.platform !== "linux") {
    return spawnSync("ps", ["-o", "lstart=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim();
  }
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)!.split(" ");
    return fields[0] === "Z" ? "" : `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()}/${fields[19]}`;
  } catch {
    return "";
  }
}

/** Replaces the file in one step, so that a reader or a crash never meets half of it. */
export function writeHomeFile(home: string, name: string, text: string): void {
  const draft = join(home, `${name}.${process.pid}`);
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  renameSync(draft, join(home, name));
}

/** Keeps `<name>.pid` in the data folder, so that the next start can find what `kill -9` left running. */
export const recordProcess = (home: string, name: string, pid: number): void =>
  writeHomeFile(home, `${name}.pid`, `${pid}\n${startTime(pid)}\n`);

export const forgetProcess = (home: string, name: string): void => rmSync(join(home, `${name}.pid`), { force: true });

/** The recorded process's id, if that very process is still running. */
export function runningProcess(home: string, name: string): number | undefined {
  const [pid, started] = readHomeFile(home, `${name}.pid`)?.split("\n") ?? [];
  return started && startTime(Number(pid)) === started ? Number(pid) : undefined;
}

/** Records this process as the folder's one `name`, until the returned function is called. */
export function claimHome(home: string, name: string, what: string, advice = "Stop it first."): () => void {
  const owner = runningProcess(home, name);
  if (owner) throw new SetupError(`${what} is already running in ${home} (pid ${owner}). ${advice}`);
  recordProcess(home, name, process.pid);
  return () => forgetProcess(home, name);
}
