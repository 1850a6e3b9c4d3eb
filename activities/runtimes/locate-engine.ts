import { globSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import type { EngineName } from "../../schema/config/runtimes.ts";
import { ModelError } from "../providers/failure.ts";

const packages = { claude: "@anthropic-ai/claude-agent-sdk@0.3", codex: "@openai/codex@0.177" };

export const installCommand = (name: EngineName, folder?: string): string =>
  `npm install ${folder ? `--prefix ${folder} ` : ""}${packages[name]}`;

/** Claude's SDK module, or Codex's program. Only npm packages count: a program on the PATH is someone's own. */
export function locateEngine(name: EngineName, folder?: string): string {
  const require = createRequire(folder ? resolve(folder, "package.json") : import.meta.url);
  try {
    if (name === "claude") return require.resolve("@anthropic-ai/claude-agent-sdk");
    // The package's own launcher would cost a Node process for each engine.
    const beside = createRequire(require.resolve("@openai/codex/package.json"));
    const root = dirname(beside.resolve(`@openai/codex-${process.platform}-${process.arch}/package.json`));
    return join(root, globSync("vendor/*/bin/codex", { cwd: root })[0]!);
  } catch {
    const message = `The ${name} engine is not installed. Run "${installCommand(name, folder)}" on each worker.`;
    throw new ModelError("engine_missing", message);
  }
}
