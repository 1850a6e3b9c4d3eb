// Makes the package. Node runs TypeScript in a clone but not under node_modules, so the package has dist/, and its
// package.json points there. The arguments are npm's steps: "prepack", "postpack" and "prepare".
import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  globSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, resolve, sep } from "node:path";

const sourceManifest = "dist/.source-package.json";
const readJson = <T>(file: string) => JSON.parse(readFileSync(file, "utf8")) as T;
// Standard output is npm's, which may be writing JSON there.
const run = (program: string, ...args: string[]) => execFileSync(program, args, { stdio: ["ignore", 2, 2] });

/** Migrations, and whatever else is read by path. */
function addOtherFiles(): void {
  const { include } = readJson<{ include: string[] }>("tsconfig.json");
  const exclude = ["**/*.ts", "infra/deploy/**", "infra/package/**", "api/console/**", "cli/perdure"];
  const files = globSync(
    include.map((folder) => `${folder}/**/*`),
    { exclude },
  );
  for (const file of files) if (statSync(file).isFile()) cpSync(file, join("dist", file));
}

/** Its build takes the place of its source. */
function addConsole(): void {
  process.env.NODE_ENV = "production";
  run("vite", "build", "api/console", "--outDir", resolve("dist/api/console"), "--emptyOutDir");
  // Vite lists the licences of scripts alone.
  cpSync(new URL(import.meta.resolve("@fontsource-variable/inter/LICENSE")), "dist/api/console/FONT-LICENSE.txt");
}

function writeManifests(): void {
  const manifest = readJson<{ exports: Record<string, string> } & Record<string, unknown>>("package.json");
  const { name, version, description, type } = manifest;
  const exportsUnder = (folder: string) =>
    Object.fromEntries(
      Object.entries(manifest.exports).map(([path, file]) => [path, folder + file.slice(1).replace(/\.ts$/, ".js")]),
    );
  // The compiled code takes its version from this one, and a config outside any project finds "perdure" through it.
  writeFileSync("dist/package.json", JSON.stringify({ name, version, description, type, exports: exportsUnder(".") }));
  renameSync("package.json", sourceManifest);
  writeFileSync("package.json", `${JSON.stringify({ ...manifest, exports: exportsUnder("./dist") }, null, 2)}\n`);
}

async function build(): Promise<void> {
  undo();
  run("tsc", "--project", "infra/package");
  await (await import("./bundle-libraries.ts")).bundleLibraries("dist");
  addOtherFiles();
  addConsole();
  writeFileSync(
    "dist/workflow-bundle.js",
    execFileSync(process.execPath, ["workers/bundle-workflows.ts"], { maxBuffer: Infinity }),
  );
  writeManifests();
}

function undo(): void {
  if (existsSync(sourceManifest)) renameSync(sourceManifest, "package.json");
  rmSync("dist", { recursive: true, force: true });
}

/** For a git URL, npm runs only "prepare", twice, in a clone inside its cache. Any other clone needs no build. */
function isFreshGitInstall(): boolean {
  const cache = process.env.npm_config_cache;
  return (
    Boolean(cache && existsSync(cache) && process.cwd().startsWith(realpathSync(cache) + sep)) &&
    !existsSync(sourceManifest)
  );
}

const step = process.argv[2];
if (step === "postpack") undo();
else if (step === "prepack" || isFreshGitInstall()) await build();
