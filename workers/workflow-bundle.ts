import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { globSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { writeHomeFile } from "../infra/embedded/process-record.ts";
import { codeRoot } from "../infra/own-file.ts";
import { readHomeFile } from "../infra/settings.ts";

const root = fileURLToPath(codeRoot);

async function bundleWorkflows(): Promise<string> {
  const script = join(root, "workers/bundle-workflows.ts");
  return (await promisify(execFile)(process.execPath, [script], { maxBuffer: Infinity })).stdout;
}

/** The package has its bundle. In a clone, bundling takes seconds, so it is kept in the data folder until a source changes. */
export async function workflowBundle(home: string): Promise<{ code: string }> {
  if (import.meta.url.endsWith(".js")) return { code: readFileSync(join(root, "workflow-bundle.js"), "utf8") };
  const digest = createHash("sha256");
  for (const file of globSync(["{workflows,schema}/**/*.ts", "temporal.config.ts", "package.json"], {
    cwd: root,
  }).toSorted()) {
    digest.update(readFileSync(join(root, file)));
  }
  const stamp = `${digest.digest("hex")}\n`;
  const kept = readHomeFile(home, "workflow-bundle");
  if (kept?.startsWith(stamp)) return { code: kept.slice(stamp.length) };

  const code = await bundleWorkflows();
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeHomeFile(home, "workflow-bundle", stamp + code);
  return { code };
}
