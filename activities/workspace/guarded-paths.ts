import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { LiveConfig } from "../../infra/config/live-config.ts";
import { cacheFolder } from "../../infra/embedded/programs.ts";
import { gitPaths } from "./git-paths.ts";
import { isLink, isWithin, realPath } from "./real-path.ts";

export interface Installation {
  home: string;
  config: Pick<LiveConfig, "current">;
}

const codeFolder = resolve(import.meta.dirname, "../..");
const codeNames = "activities api cli infra schema workers workflows node_modules package.json temporal.config.ts";
/** The next start reads these from its working folder, so they are guarded before they exist. */
const startFiles = [".env", "perdure.config.ts", "perdure.config.js", "perdure.config.mjs"];

function configFiles({ config }: Installation): string[] {
  const { snapshot } = config.current;
  return snapshot ? [snapshot.url, ...Object.keys(snapshot.modules)].map((url) => fileURLToPath(url)) : [];
}

/** What holds or leads to Perdure's secrets. The config's own modules count as the config. */
export const secretPaths = (installation: Installation): string[] => [
  installation.home,
  homedir(),
  ...startFiles.map((name) => resolve(name)),
  ...configFiles(installation),
];

/** Code that Perdure runs outside the sandbox. */
const codePaths = (installation: Installation): string[] =>
  [
    ...codeNames.split(" ").map((name) => join(codeFolder, name)),
    ...ancestry(codeFolder).filter((folder) => folder.endsWith(`${sep}node_modules`)),
    ...configFiles(installation).flatMap((file) => ancestry(dirname(file)).map((at) => join(at, "node_modules"))),
    process.execPath,
    cacheFolder(),
  ].filter((path) => existsSync(path));

const ancestry = (path: string): string[] => (path === sep ? [] : [path, ...ancestry(dirname(path))]);

/** The real paths in a bound folder that tools must not read, and those that they must not change. */
export function guardedPaths(installation: Installation, root: string): { hidden: string[]; readOnly: string[] } {
  const inside = (paths: string[]) => [...new Set(paths.map(realPath))].filter((path) => isWithin(path, root));
  const secrets = secretPaths(installation);
  // A link cannot be pinned in place, so the folder that holds one on the way to a secret is.
  const holders = secrets.flatMap(ancestry).filter(isLink).map(dirname);
  return { hidden: inside(secrets), readOnly: inside([...codePaths(installation), ...gitPaths(root), ...holders]) };
}
