import { mkdtempDisposable, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Check, failed, ok, warning } from "../doctor/check.ts";
import { sandboxPrograms } from "./programs.ts";
import { runCommand } from "./run-command.ts";

/** Runs a command the way `bash` does. */
export const checkSandbox: Check = async ({ home, config, signal }) => {
  if (!config.sandbox.enabled) {
    const message = "The sandbox is off, so a command can read Perdure's secrets and every user's files.";
    return [warning("sandbox", message, "Remove sandbox.enabled from the config.")];
  }
  const { fault } = sandboxPrograms();
  if (fault) return [warning("sandbox", `The bash tool is off. ${fault.message}`, fault.fix)];

  await using folder = await mkdtempDisposable(join(await realpath(tmpdir()), "perdure-doctor-"));
  const workspace = { id: "doctor", root: folder.path, home: folder.path, hidden: [], readOnly: [] };
  const command = { command: "true", timeoutMs: 10_000, signal };
  const { end, output } = await runCommand({ home, config: { current: config } }, workspace, command);
  if (end === 0) return [ok("sandbox", "Commands run in a sandbox.")];
  const message = `A trial command did not run in the sandbox (${end}). ${output.slice(0, 300)}`;
  return [failed("sandbox", message, "See docs/sandbox.md for what the system must allow.")];
};
