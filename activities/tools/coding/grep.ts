import { z } from "zod";
import { workspacePath } from "../../../schema/workspace.ts";
import { readableFiles } from "../../permissions/readable-files.ts";
import { sandboxPrograms } from "../../sandbox/programs.ts";
import { onlyFiles, ripgrep, searchTarget } from "../../sandbox/ripgrep.ts";
import { type Workspace, workspaceOf } from "../../workspace/workspace.ts";
import { defineBuiltIn } from "../built-in/define.ts";

const input = z.object({
  pattern: z.string().min(1).max(10_000),
  path: workspacePath.optional(),
  glob: z.string().min(1).max(1000).optional().describe("Only these files, such as *.ts"),
  output: z.enum(["lines", "files", "counts"]).optional(),
  context: z.int().min(0).max(50).optional().describe("Lines around each match"),
  ignoreCase: z.boolean().optional(),
  literal: z.boolean().optional(),
  multiline: z.boolean().optional(),
  limit: z.int().min(1).max(5000).optional(),
});

const format = ["--with-filename", "--crlf", "--max-columns=500", "--max-columns-preview"];
const outputs = { lines: "--line-number", files: "--files-with-matches", counts: "--count" };

/** Up to `count` of the files that match and are readable. */
async function firstReadable(matching: AsyncIterable<string[]>, readable: (file: string) => boolean, count: number) {
  const files: string[] = [];
  for await (const paths of matching) {
    if (files.push(...paths.filter(readable)) >= count) break;
  }
  return files.slice(0, count);
}

export async function searchFiles(
  workspace: Workspace,
  query: z.output<typeof input>,
  signal: AbortSignal,
  readable?: (file: string) => boolean,
) {
  const { pattern, path = ".", glob, output = "lines", context = 0, limit = 200 } = query;
  const target = searchTarget(workspace, path);
  const args = [
    ...format,
    `--regexp=${pattern}`,
    `--context=${context}`,
    ...(glob ? onlyFiles(glob, target) : []),
    ...(query.ignoreCase ? ["--ignore-case"] : []),
    ...(query.literal ? ["--fixed-strings"] : []),
    ...(query.multiline ? ["--multiline", "--multiline-dotall"] : []),
  ];
  const matching = () => ripgrep(workspace, [...args, outputs.files, "--null"], [target], signal);
  const targets = readable ? await firstReadable(matching(), readable, limit + 1) : [target];
  if (targets.length === 0) return "Nothing matches in the files that the rules let you read.";
  const found: string[] = [];
  for await (const lines of ripgrep(workspace, [...args, outputs[output]], targets, signal)) {
    if (found.push(...lines) > limit) break;
  }
  const shown = found.slice(0, limit).map((line) => line.replace(/\r$/, ""));
  if (output !== "lines") shown.sort();
  if (found.length > limit) shown.push(`[There are more than ${limit} lines. Narrow the search, or raise limit.]`);
  return shown.join("\n") || "Nothing matches.";
}

export const grep = defineBuiltIn({
  name: "grep",
  description: "Searches files for a regular expression with ripgrep. Leaves out what .gitignore names.",
  input,
  risk: "read",
  offered: () => Boolean(sandboxPrograms().rg),
  subjects: ({ path = "." }) => ({ path }),
  async execute(query, context, backend) {
    const workspace = await workspaceOf(backend, context.sessionId);
    const below = searchTarget(workspace, query.path ?? ".");
    const readable = await readableFiles(backend, context, "grep", workspace.root, below);
    return searchFiles(workspace, query, context.signal, readable);
  },
});
