import { execFile } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { glob, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const root = join(import.meta.dirname, "..");
const source = join(import.meta.dirname, "console");
const builds = join(source, ".built");

/** In a process of its own, so that the server keeps none of the bundler's memory. */
async function buildConsole(outDir: string): Promise<void> {
  const vite = fileURLToPath(new URL("bin/vite.js", import.meta.resolve("vite/package.json")));
  await promisify(execFile)(process.execPath, [vite, "build", source, "--outDir", outDir, "--emptyOutDir"], {
    env: { NODE_ENV: "production" },
  });
}

async function sourceDigest(): Promise<string> {
  const digest = createHash("sha256");
  const files = await Array.fromAsync(glob(["{api/console,api/client,schema}/**/*.*", "package.json"], { cwd: root }));
  for (const bytes of await Promise.all(files.toSorted().map((file) => readFile(join(root, file)))))
    digest.update(bytes);
  return digest.digest("hex").slice(0, 16);
}

async function builtFromSource(): Promise<string> {
  const folder = join(builds, await sourceDigest());
  if (existsSync(folder)) return folder;
  const fresh = join(builds, `.${randomUUID()}`);
  await buildConsole(fresh);
  // Another replica in this clone may have been quicker.
  await (existsSync(folder) ? rm(fresh, { recursive: true }) : rename(fresh, folder));
  for await (const old of glob(join(builds, "*"))) if (old !== folder) await rm(old, { recursive: true, force: true });
  return folder;
}

let building: Promise<string> | undefined;

/** The built console. The package has it in place of the source. A clone builds it when a source has changed. */
export async function consoleFolder(): Promise<string> {
  if (!existsSync(join(source, "vite.config.ts"))) return source;
  return (building ??= builtFromSource().finally(() => (building = undefined)));
}
