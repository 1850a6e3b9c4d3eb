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
import { dirname, join, resolve, sep } from "node:path";

const sourceManifest = "dist/.source-package.json";
const readJson = <T>(file: string) => JSON.parse(readFileSync(file, "utf8")) as T;
// Standard output is npm's, which may be writing JSON there.
const run = (program: string, ...args: string[]) => execFileSync(program, args, { stdio: ["ignore", 2, 2] });

/** Migrations, and whatever else is read by path. A folder with a Vite config is replaced by its build. */
function addOtherFiles(): void {
  const { include } = readJson<{ include: string[] }>("tsconfig.json");
  const apps = globSync(include.map((folder) => `${folder}/**/vite.config.ts`)).map((file) => dirname(file));
  const exclude = [
    "**/*.ts",
    ...["infra/deploy", "infra/package", ...apps].map((folder) => `${folder}/**`),
    "cli/perdure",
  ];
  const files = globSync(
    include.map((folder) => `${folder}/**/*`),
    { exclude },
  );
  for (const file of files) if (statSync(file).isFile()) cpSync(file, join("dist", file));
  process.env.NODE_ENV = "production";
  for (const app of apps) run("vite", "build", app, "--outDir", resolve("dist", app), "--emptyOutDir");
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
  process.noDeprecation = true;
  const { bundleWorkflowCode, DefaultLogger } = await import("@temporalio/worker");
  const workflowsPath = resolve("workflows/index.ts");
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") });
  writeFileSync("dist/workflow-bundle.js", code);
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
