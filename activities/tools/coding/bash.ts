import { z } from "zod";
import { log } from "../../../infra/log.ts";
import { appendToolOutput } from "../../../infra/stores/tool-output.ts";
import { canRunCommands, runCommand } from "../../sandbox/run-command.ts";
import { workspaceOf } from "../../workspace/workspace.ts";
import { defineBuiltIn } from "../built-in/define.ts";
import { commandResult } from "./command-result.ts";

const maxSeconds = 3600;

export const bash = defineBuiltIn({
  name: "bash",
  description:
    "Runs a bash command in the workspace's root, in a sandbox. Each call is a new shell with no input, and " +
    "background processes end with it. Only the workspace and $HOME keep files, and only allowed hosts can be reached.",
  input: z.object({
    // Linux passes at most 128 KiB in one string.
    command: z
      .string()
      .min(1)
      .refine((text) => Buffer.byteLength(text) <= 100_000, "Use at most 100,000 bytes. Write long text to a file"),
    timeout: z.number().positive().max(maxSeconds).default(120).describe("In seconds"),
  }),
  risk: "dangerous",
  timeoutMs: (maxSeconds + 30) * 1000,
  offered: canRunCommands,
  subjects: ({ command }) => ({ command }),
  async execute({ command, timeout }, { sessionId, idempotencyKey: callId, signal }, backend) {
    let shown = Promise.resolve();
    function show(text: string) {
      shown = shown
        .then(() => appendToolOutput(backend.db, sessionId, callId, text))
        .catch((error: unknown) => log.warn({ err: error, sessionId }, "could not stream a command's output"));
    }
    const workspace = await workspaceOf(backend, sessionId);
    const outcome = await runCommand(backend, workspace, { command, timeoutMs: timeout * 1000, signal, show });
    await shown;
    return commandResult(outcome);
  },
});
