import { z } from "zod";
import type { Backend } from "../../../infra/backend.ts";
import type { ToolContext } from "../../../schema/config.ts";
import { canRunCommands, quote, runCommand } from "../../sandbox/run-command.ts";
import { workspaceOf } from "../../workspace/workspace.ts";
import { defineBuiltIn } from "../built-in/define.ts";
import { commandResult } from "./command-result.ts";
import { type Source, sources } from "./package-sources.ts";

const timeoutMs = 600_000;
const source = z.enum(["conda", "npm"]).default("conda").describe("conda-forge has most programs");
const name = z.string().regex(/^(@[\w.-]+\/)?[\w*][\w.+*-]{0,99}$/, "Expected a package's name");

async function runClient(
  from: keyof typeof sources,
  commandOf: (client: Source) => string,
  { sessionId, signal }: ToolContext,
  backend: Backend,
) {
  const workspace = await workspaceOf(backend, sessionId);
  const client = await sources[from](backend.config.current.sandbox, workspace);
  const { hosts, programs } = client;
  // It starts in the home folder and cannot change the workspace's files, whatever a package's scripts do.
  const apart = { ...workspace, root: workspace.home, hidden: [], readOnly: [] };
  return commandResult(
    await runCommand(backend, apart, { command: commandOf(client), timeoutMs, signal, hosts, programs }),
  );
}

export const cliFind = defineBuiltIn({
  name: "cli_find",
  description: "Says whether a command-line tool is installed, and looks its package up. With conda, * is a wildcard.",
  input: z.object({ name, source }),
  risk: "write",
  idempotent: true,
  timeoutMs,
  offered: canRunCommands,
  execute(input, context, backend) {
    const here = `if command -v ${quote(input.name)} >/dev/null; then echo Installed.; else echo Not installed.; fi`;
    return runClient(input.source, (client) => `${here}; ${client.find(input.name)}`, context, backend);
  },
});

export const cliInstall = defineBuiltIn({
  name: "cli_install",
  description: "Installs a command-line tool for this workspace, where bash then finds it.",
  input: z.object({
    name,
    version: z
      .string()
      .regex(/^\w[\w.+*-]{0,49}$/)
      .optional(),
    source,
  }),
  risk: "dangerous",
  idempotent: true,
  timeoutMs,
  offered: canRunCommands,
  execute(input, context, backend) {
    const spec = input.name + (input.version ? `${input.source === "npm" ? "@" : "="}${input.version}` : "");
    return runClient(input.source, (client) => `${client.install(spec)} && echo Installed.`, context, backend);
  },
});
