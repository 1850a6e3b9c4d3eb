import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { locate, programFolder } from "../../infra/embedded/programs.ts";
import { log } from "../../infra/log.ts";
import { SetupError } from "../../infra/settings.ts";

export interface Programs {
  rg?: string;
  bwrap?: string;
  socat?: string;
  /** What a command must be able to read for these to run. */
  folders: string[];
  /** Why no sandbox can start, and what to do about it. */
  fault?: { message: string; fix: string };
}

export const isLinux = process.platform === "linux";

function find(): Omit<Programs, "fault"> & { cause?: string } {
  try {
    const folder = programFolder("sandbox");
    const [rg, bwrap, socat] = ["rg", "bwrap", "socat"]
      .map((name) => locate(name, [], folder))
      .map((path) => path && realpathSync(path));
    const bins = [rg, bwrap, socat].flatMap((path) => (path ? [dirname(path)] : []));
    return { rg, bwrap, socat, folders: [...new Set(bins.flatMap((bin) => [bin, `${dirname(bin)}/lib`]))] };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return { folders: [], cause: error.message.split("\n")[0] };
  }
}

function faultOf({ cause, rg, bwrap, socat }: ReturnType<typeof find>): Programs["fault"] {
  const fix = "Install micromamba, or the system's bubblewrap, socat and ripgrep packages, and start again.";
  if (process.platform === "darwin" && rg) return undefined;
  if (!rg || !bwrap || !socat) return { message: `bwrap, socat or rg is missing. ${cause ?? ""}`.trim(), fix };
  const trial = "--unshare-user --unshare-pid --unshare-net --ro-bind / / --proc /proc --dev /dev /bin/sh -c :";
  const { status, stderr, error } = spawnSync(bwrap, trial.split(" "), { env: {}, encoding: "utf8", timeout: 10_000 });
  if (status === 0) return undefined;
  return {
    message: `bubblewrap cannot start a sandbox: ${error?.message ?? stderr.trim()}`,
    fix: "Let this user make user namespaces. docs/sandbox.md says how, for Ubuntu and for containers.",
  };
}

let programs: Programs | undefined;

/** Finds or installs the programs and tries them, once in a process. The first call blocks. */
export function sandboxPrograms(): Programs {
  if (programs) return programs;
  const found = find();
  programs = { ...found, fault: faultOf(found) };
  if (programs.fault) log.warn(`No sandbox can start. ${programs.fault.message} ${programs.fault.fix}`);
  return programs;
}
