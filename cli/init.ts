import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { SetupError } from "../infra/settings.ts";
import { note, print } from "./output.ts";

const config = `import { defineConfig, defineTool } from "perdure";
import { z } from "zod";

// Edits apply while Perdure runs. For a real model, put OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY in .env.
export default defineConfig({
  agents: {
    main: { instructions: "You are a helpful assistant. Keep your answers short." },
  },
  tools: {
    count_words: defineTool({
      description: "Counts the words in a text.",
      input: z.object({ text: z.string() }),
      // "read" and "write" tools run unasked. A "dangerous" one, which is the default, waits for approval.
      risk: "read",
      execute: ({ text }) => ({ words: text.split(/\\s+/).filter(Boolean).length }),
    }),
  },
});
`;

export function init(folder: string): void {
  const pathOf = (ending: string) => resolve(folder, `perdure.config.${ending}`);
  const existing = ["ts", "js", "mjs"].map(pathOf).find(existsSync);
  if (existing) throw new SetupError(`${existing} is there already, and was left as it is.`);
  const file = pathOf("ts");
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, config, { flag: "wx" });
  } catch (error) {
    throw new SetupError(`${file} could not be written: ${(error as Error).message}`);
  }
  print({ file }, `Wrote ${file}`);
  note('In that folder, run "perdure start". Then, in another terminal, "perdure chat".');
}
