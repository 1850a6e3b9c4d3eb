import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { devNull } from "node:os";
import { basename, dirname } from "node:path";
import { promisify } from "node:util";
import { locate } from "../../../infra/embedded/programs.ts";
import type { SandboxConfig } from "../../../schema/config/sandbox.ts";
import { quote, toolsFolder } from "../../sandbox/run-command.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** A package manager's commands, and what they need beyond the sandbox's usual bounds. */
export interface Source {
  find(name: string): string;
  install(spec: string): string;
  hosts: string[];
  programs: string[];
}

function client(name: string): string {
  const path = locate(name);
  if (path) return realpathSync(path);
  throw new Error(`${name} is not installed on the server, so this source cannot be used.`);
}

/** Asks a client for a setting of its own, apart from the operator's files and environment, which may hold keys. */
async function ask(program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd: "/", env: { PATH: process.env.PATH } });
  return stdout.trim();
}

async function condaForge(micromamba: string): Promise<string> {
  const listed = await ask(micromamba, "config", "list", "channel_alias", "--all", "--json", "--no-rc");
  return `${(JSON.parse(listed) as { channel_alias: string }).channel_alias}/conda-forge`;
}

function hostOf(address: string): string {
  const { hostname, port, protocol } = new URL(address);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

/** The sandbox sends private addresses past its proxy, where they lead nowhere. A mirror may have one. */
const throughProxy = "NO_PROXY= no_proxy=";

export const sources = {
  async conda(config: SandboxConfig, workspace: Workspace): Promise<Source> {
    const micromamba = client("micromamba");
    const condaChannel = config.condaChannel ?? (await condaForge(micromamba));
    const prefix = quote(toolsFolder(workspace, "conda"));
    const run = (verb: string) =>
      `${throughProxy} ${quote(micromamba)} ${verb} --no-rc --override-channels --channel ${quote(condaChannel)}`;
    return {
      find: (name) => `set -o pipefail; ${run("search")} ${quote(name)} | sed -n 1,60p`,
      install: (spec) => `mkdir -p ${prefix}/conda-meta && ${run("install")} --yes --prefix ${prefix} ${quote(spec)}`,
      hosts: [hostOf(condaChannel)],
      programs: [micromamba],
    };
  },
  async npm(config: SandboxConfig, workspace: Workspace): Promise<Source> {
    const npm = client("npm");
    const npmRegistry = config.npmRegistry ?? (await ask(npm, "config", "get", "registry", `--userconfig=${devNull}`));
    const run = (verb: string) =>
      `${throughProxy} ${quote(npm)} ${verb} --global --prefix ${quote(toolsFolder(workspace, "npm"))} --no-update-notifier --registry ${quote(npmRegistry)}`;
    return {
      find: (name) => `${run("view")} ${quote(name)} name version description bin`,
      install: (spec) => `${run("install")} --no-audit --no-fund ${quote(spec)}`,
      hosts: [hostOf(npmRegistry)],
      programs: [basename(npm) === "npm-cli.js" ? dirname(dirname(npm)) : npm],
    };
  },
};
