import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sandboxPrograms } from "../../../activities/sandbox/programs.ts";
import { runCommand } from "../../../activities/sandbox/run-command.ts";
import { findFiles } from "../../../activities/tools/coding/glob.ts";
import { searchFiles } from "../../../activities/tools/coding/grep.ts";
import { openWorkspace } from "../../../activities/workspace/workspace.ts";
import { configSchema } from "../../../schema/config.ts";
import { codingSession } from "../../coding/support.ts";
import { scratchFolder } from "../../support/environment.ts";
import { call } from "../../support/mock/server.ts";
import { startPerdure } from "../../support/perdure.ts";
import { race, report } from "../measure.ts";

const { signal } = new AbortController();
const bare = (program, args, cwd) =>
  new Promise((resolve, reject) => execFile(program, args, { cwd }, (error) => (error ? reject(error) : resolve())));

async function sandbox(installation, workspace) {
  const command = { command: "true", timeoutMs: 10_000, signal };
  const inside = async () => assert.equal((await runCommand(installation, workspace, command)).end, 0);
  const [sandboxed, plain] = await race([inside, () => bare("bash", ["--norc", "-c", "true"])], {
    warmUps: 10,
    runs: 60,
  });
  report("A sandboxed `true` adds", sandboxed - plain, "ms", { atMost: 50, detail: { sandboxed, plain } });
}

async function searches(workspace) {
  for (let index = 0; index < 50_000; index++) {
    const folder = join(workspace.root, `package${index % 50}`, `part${index % 1000}`);
    if (index < 1000) mkdirSync(folder, { recursive: true });
    const [ending, word] = index % 499 === 0 ? ["md", "needle"] : ["ts", "hay"];
    writeFileSync(join(folder, `${index}.${ending}`), `${"export const filler = 1;\n".repeat(40)}${word}\n`);
  }
  for (const [name, [tool, pattern, args]] of Object.entries({
    grep: [searchFiles, "needle", ["--line-number", "needle", "."]],
    glob: [findFiles, "**/*.md", ["--files", "--glob", "**/*.md"]],
  })) {
    const ours = async () => assert.equal((await tool(workspace, { pattern }, signal)).split("\n").length, 101);
    const times = await race([ours, () => bare(sandboxPrograms().rg, args, workspace.root)], { warmUps: 2, runs: 15 });
    const detail = { "Perdure ms": times[0], "ripgrep ms": times[1] };
    report(`${name} on 50,000 files, against ripgrep`, times[0] / times[1], "×", { atMost: 1.5, detail });
  }
}

const residentMb = (pid) => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

async function flood() {
  await using perdure = await startPerdure({ embedded: true });
  const session = await codingSession(perdure);
  const print = async (size) =>
    assert.match((await session.use(call("bash", { command: `yes | head -c ${size}` })))[0], /^ok/);
  await print("1M");
  const { pid } = perdure.main.child;
  const before = residentMb(pid);
  let peak = before;
  using _samples = setInterval(() => (peak = Math.max(peak, residentMb(pid))), 20);
  await print("1G");
  report("The worker's growth while 1 GB is printed", peak - before, "MB", { atMost: 20, detail: { before, peak } });
}

export async function run() {
  const installation = { home: scratchFolder(), config: { current: configSchema.parse({}) } };
  const workspace = openWorkspace(installation, { id: randomUUID(), folder: null });
  await sandbox(installation, workspace);
  await searches(workspace);
  await flood();
}
