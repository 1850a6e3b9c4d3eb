import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../schema/config.ts";
import type { Installation } from "../workspace/guarded-paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { fileBounds, nodeFolder } from "./bounds.ts";
import type { Outcome } from "./job.ts";
import { sandboxPrograms } from "./programs.ts";
import { submit } from "./submit.ts";

export interface Command {
  command: string;
  timeoutMs: number;
  signal: AbortSignal;
  /** Hosts that it may reach, and programs that it may run, beyond what the config allows. */
  hosts?: string[];
  programs?: string[];
  show?(this: void, text: string): void;
}

export const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

export const canRunCommands = ({ sandbox }: Config): boolean => !sandboxPrograms().fault || !sandbox.enabled;

/** Where `cli_install` puts programs. */
export const toolsFolder = ({ home }: Workspace, source: "conda" | "npm"): string => join(home, "tools", source);

function environment({ sandbox }: Config, workspace: Workspace): Record<string, string> {
  const path = [
    ...[toolsFolder(workspace, "conda"), toolsFolder(workspace, "npm"), join(workspace.home, ".local")]
      .concat(sandbox.readPaths)
      .map((folder) => join(folder, "bin")),
    nodeFolder,
    "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
    ...sandboxPrograms().folders.filter((folder) => !folder.endsWith("/lib")),
  ];
  const { home } = workspace;
  return { PATH: path.join(":"), HOME: home, TMPDIR: `${home}/tmp`, LANG: "C.UTF-8", TERM: "dumb", ...sandbox.env };
}

/** Runs a bash command in a workspace, within the sandbox's bounds. */
export function runCommand(installation: Installation, workspace: Workspace, request: Command): Promise<Outcome> {
  const { command, timeoutMs, signal, hosts = [], programs = [], show } = request;
  const config = installation.config.current;
  const { enabled, allowedHosts, maxOutputBytes } = config.sandbox;
  mkdirSync(workspace.home, { recursive: true, mode: 0o700 });
  // Set inside the sandbox, because PATH names folders that commands write to.
  const variables = Object.entries(environment(config, workspace)).map(([name, value]) => `${name}=${quote(value)}`);
  const script = `unset PERDURE_SCRIPT; export ${variables.join(" ")}; [ -d "$TMPDIR" ] || mkdir -p "$TMPDIR"; ${command}`;
  const bounds = enabled
    ? { filesystem: fileBounds(installation, workspace, programs), hosts: [...allowedHosts, ...hosts] }
    : undefined;
  return submit({ script, cwd: workspace.root, bounds, timeoutMs, maxOutputBytes }, signal, show);
}
