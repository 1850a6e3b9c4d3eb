import { readdirSync, statSync } from "node:fs";

const freshProc = " --proc /proc ";
let covers: string | undefined;

/** What /proc holds beside processes, where that is a folder or a file that its owner may write. */
const kernelSettings = () =>
  readdirSync("/proc", { withFileTypes: true })
    .filter((entry) => /^[a-z][\w-]*$/.test(entry.name) && !entry.isSymbolicLink())
    .map(({ name }) => `/proc/${name}`)
    .filter((path) => statSync(path).isDirectory() || statSync(path).mode & 0o200);

/**
 * Makes the kernel's settings read-only in a bubblewrap command line. Many of them, such as the program that gets core
 * dumps, ask only for uid 0, which a root worker's commands have. The library has no option for this.
 */
export function guardKernel(line: string): string {
  const at = line.lastIndexOf(freshProc);
  if (at === -1) throw new Error("The sandbox has no /proc of its own, so root cannot run commands in it.");
  covers ??= kernelSettings()
    .map((path) => `--ro-bind ${path} ${path} `)
    .join("");
  return line.slice(0, at) + freshProc + covers + line.slice(at + freshProc.length);
}
