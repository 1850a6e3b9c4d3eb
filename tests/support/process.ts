import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { eventually } from "./wait.ts";

const main = fileURLToPath(new URL("../../cli/main.ts", import.meta.url));

/** Runs the `perdure` command as a real process. */
export function spawnPerdure(args, options, [program, ...first] = [process.execPath, main]) {
  const child = spawn(program, [...first, ...args], options);
  const run = {
    child,
    stdout: "",
    stderr: "",
    exited: once(child, "close").then(([code]) => code),
    /** Resolves once the process has said that it is ready. */
    async ready() {
      await eventually(() => /is ready/.test(run.stdout) || child.exitCode !== null, "the process to start", 180_000);
      if (child.exitCode !== null) throw new Error(`perdure ${args.join(" ")} failed:\n${run.stderr}`);
      return Object.assign(run, { url: /API +(\S+)/.exec(run.stdout)?.[1] });
    },
    kill: (signal = "SIGKILL") => (child.kill(signal), run.exited),
  };
  child.stdout.setEncoding("utf8").on("data", (text) => (run.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => {
    run.stderr += text;
    if (process.env.TEST_LOGS) process.stderr.write(text);
  });
  return run;
}
