import type { Backend } from "../../infra/backend.ts";
import type { Tool } from "../tools/tool.ts";
import type { CallRef } from "./record.ts";

const recorder = () => import("./record.ts");

/** Lets a rewind take back what the tool does: to the file that it names or, if it names a folder or nothing, to any. */
export const checkpointed = (tool: Tool, { namesFolder = false } = {}): Tool => ({
  ...tool,
  async run(input, context, backend) {
    const run = () => (context.signal.throwIfAborted(), tool.run(input, context, backend));
    if (!backend.config.current.checkpoints.enabled || (await tool.check(input))) return run();
    const { path, command } = tool.subjects?.(input) ?? {};
    if (command && (await import("./only-reads.ts")).onlyReads(command)) return run();
    const call = { sessionId: context.sessionId, callId: context.idempotencyKey };
    return (await recorder()).recordChanges(backend, call, namesFolder ? undefined : path, run);
  },
});

export const checkpointCutOff = async (backend: Backend, call: CallRef): Promise<void> =>
  (await recorder()).recordCutOff(backend, call);
