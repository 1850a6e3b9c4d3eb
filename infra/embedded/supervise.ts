import { spawn, type SpawnOptions } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { log } from "../log.ts";
import { SetupError } from "../settings.ts";
import { forgetProcess, recordProcess, runningProcess } from "./process-record.ts";

interface Service {
  name: string;
  command: string;
  args: string[];
  options?: SpawnOptions;
  beforeEachStart?(): void;
  isReady(): Promise<boolean>;
}

const startTimeoutMs = 120_000;
const stopTimeoutMs = 10_000;

/** Stops the service that the data folder records, whoever started it. Both take SIGINT as a clean, quick stop. */
export async function stopService(home: string, name: string): Promise<void> {
  const deadline = Date.now() + stopTimeoutMs;
  const pid = runningProcess(home, name);
  if (pid) process.kill(pid, "SIGINT");
  while (pid && runningProcess(home, name)) {
    if (Date.now() > deadline) process.kill(pid, "SIGKILL");
    await sleep(20);
  }
  forgetProcess(home, name);
}

/** Starts a service, and starts it again whenever it dies. Resolves, once it is ready, with a way to stop it. */
export async function supervise(home: string, service: Service): Promise<() => Promise<void>> {
  const { name } = service;
  const logPath = join(home, `${name}.log`);
  let state: "starting" | "running" | "stopped" = "starting";
  let exits = 0;

  function launch() {
    if (state === "stopped") return;
    service.beforeEachStart?.();
    const output = openSync(logPath, exits === 0 ? "w" : "a", 0o600);
    // In a process group of its own, so that Ctrl-C lets the worker finish before the services go.
    const child = spawn(service.command, service.args, {
      env: {},
      ...service.options,
      detached: true,
      stdio: ["ignore", output, output],
    });
    closeSync(output);
    child.on("error", (error) => log.error({ err: error }, `could not run ${service.command}`));
    child.on("close", (code, signal) => {
      exits++;
      if (state === "running") log.warn({ code, signal, log: logPath }, `${name} stopped, and is being restarted`);
      setTimeout(relaunch, 500).unref();
    });
    try {
      if (child.pid) recordProcess(home, name, child.pid);
    } catch (error) {
      // On a full disk, say. Without its record, nothing could find the service to stop it.
      log.error({ err: error }, `could not record ${name}'s process`);
      child.kill("SIGKILL");
    }
  }

  function relaunch() {
    try {
      launch();
    } catch (error) {
      log.error({ err: error }, `could not restart ${name}`);
      setTimeout(relaunch, 500).unref();
    }
  }

  const stop = () => ((state = "stopped"), stopService(home, name));
  const deadline = Date.now() + startTimeoutMs;
  launch();
  while (!(await service.isReady())) {
    // A few exits are normal after a crash, while the old server's children let go of its shared memory.
    if (exits > 10 || Date.now() > deadline) {
      await stop();
      const tail = readFileSync(logPath, "utf8").trim().split("\n").slice(-5).join("\n");
      throw new SetupError(`The embedded ${name} did not start. The end of ${logPath}:\n${tail}`);
    }
    await sleep(25);
  }
  state = "running";
  return stop;
}
