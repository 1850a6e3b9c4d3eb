import { relative, resolve } from "node:path";
import type { Backend } from "../../infra/backend.ts";
import type { Tool } from "../tools/tool.ts";
import { realPath } from "../workspace/real-path.ts";
import { workspaceOf } from "../workspace/workspace.ts";
import type { Target } from "./rules.ts";
import type { Subjects } from "./tool-traits.ts";

/** A tool that does not say what it acts on is taken at the names that its schema gives its input. */
export function subjectsOf({ subjects, inputSchema }: Tool, input: Record<string, unknown>): Subjects {
  if (subjects) return subjects(input);
  const declared = (name: string) =>
    Object.hasOwn(inputSchema.properties ?? {}, name) && typeof input[name] === "string" ? input[name] : undefined;
  return { command: declared("command"), path: declared("path"), url: declared("url") };
}

/** Both the name that was given and where its links lead. */
export async function pathTargets(backend: Backend, sessionId: string, path: string): Promise<Target[]> {
  const { root } = await workspaceOf(backend, sessionId);
  const named = resolve(root, path);
  return [named, realPath(named)].map((absolute) => ({ path: { absolute, fromRoot: relative(root, absolute) } }));
}

export const commandTargets = async (command: string): Promise<Target[]> =>
  (await import("./shell/split-command.ts")).splitCommand(command);

export const hostOf = (url: string): string => URL.parse(url)?.hostname.replace(/\.$/, "") ?? "";

/** What a remembered decision covers: the same command line, host or path, or else the whole tool. */
export function memoryKey(name: string, { command, path, url }: Subjects): string | undefined {
  const subjects = [command, path, url && (hostOf(url) || url)].filter((each) => each !== undefined);
  const key = subjects.length > 0 ? `${name}: ${subjects.join(" | ")}` : name;
  return key.length <= 2000 ? key : undefined;
}
