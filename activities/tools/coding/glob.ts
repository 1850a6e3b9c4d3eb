import { isAbsolute, join, relative } from "node:path";
import { z } from "zod";
import { workspacePath } from "../../../schema/workspace.ts";
import { sandboxPrograms } from "../../sandbox/programs.ts";
import { onlyFiles, ripgrep, searchTarget } from "../../sandbox/ripgrep.ts";
import { type Workspace, workspaceOf } from "../../workspace/workspace.ts";
import { defineBuiltIn } from "../built-in/define.ts";

const maxShown = 500;

const input = z.object({
  pattern: z.string().min(1).max(1000),
  path: workspacePath.optional().describe("The folder to search"),
});

export async function findFiles(workspace: Workspace, query: z.output<typeof input>, signal: AbortSignal) {
  const target = searchTarget(workspace, query.path ?? ".");
  const { root } = workspace;
  const pattern = isAbsolute(query.pattern) ? `./${relative(join(root, target), query.pattern)}` : query.pattern;
  const found: string[] = [];
  for await (const paths of ripgrep(workspace, ["--files", ...onlyFiles(pattern, target)], [target], signal)) {
    found.push(...paths);
    if (found.length > maxShown) break;
  }
  const shown = found.toSorted().slice(0, maxShown);
  if (found.length > maxShown) shown.push(`[There are more than ${maxShown}. Narrow the pattern or the path.]`);
  return shown.join("\n") || "No file matches.";
}

export const glob = defineBuiltIn({
  name: "glob",
  description: "Finds files by a pattern such as src/**/*.ts. Leaves out what .gitignore names.",
  input,
  risk: "read",
  offered: () => Boolean(sandboxPrograms().rg),
  subjects: ({ path = "." }) => ({ path }),
  execute: async (query, { sessionId, signal }, backend) =>
    findFiles(await workspaceOf(backend, sessionId), query, signal),
});
