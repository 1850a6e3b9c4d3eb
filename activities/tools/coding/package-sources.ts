import { realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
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

function hostOf(address: string): string {
  const { hostname, port, protocol } = new URL(address);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

/** The sandbox sends private addresses past its proxy, where they lead nowhere. A mirror may have one. */
const throughProxy = "NO_PROXY= no_proxy=";

export const sources = {
  conda({ condaChannel }: SandboxConfig, workspace: Workspace): Source {
    const micromamba = client("micromamba");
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
  npm({ npmRegistry }: SandboxConfig, workspace: Workspace): Source {
    const npm = client("npm");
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
