import { addAbortListener } from "node:events";
import type { Backend } from "../../infra/backend.ts";
import type { CallResult } from "../../infra/stores/tool-calls.ts";
import type { ToolContext } from "../../schema/config.ts";
import { traceTool } from "../telemetry/trace-tool.ts";
import { stopGraceMs, type Tool } from "./tool.ts";

/**
 * Runs a tool to a result, whatever it does. One that neither returns nor throws within a second of its timeout or
 * of the context's signal is left behind. The output of an `unknown` result is only the cause, as a clause.
 */
export const execute = (tool: Tool, input: unknown, context: ToolContext, backend: Backend): Promise<CallResult> =>
  traceTool(tool.name, input, context, () => runToResult(tool, input, context, backend));

async function runToResult(tool: Tool, input: unknown, context: ToolContext, backend: Backend): Promise<CallResult> {
  const timeout = new AbortController();
  using _timer = setTimeout(() => timeout.abort(), tool.timeoutMs);
  const signal = AbortSignal.any([context.signal, timeout.signal]);
  const cause = () => (timeout.signal.aborted ? `it timed out after ${tool.timeoutMs} ms` : "its turn was cancelled");
  const { promise, resolve } = Promise.withResolvers<CallResult>();

  const leftBehind = (): CallResult => ({
    status: "unknown",
    output: `${cause()}, and it did not stop`,
  });
  using _listener = addAbortListener(signal, () => setTimeout(() => resolve(leftBehind()), stopGraceMs));
  tool.run(input, { ...context, signal }, backend).then(resolve, (error: unknown) => {
    const output = error instanceof Error ? error.message : String(error);
    if (!signal.aborted) return resolve({ status: "error", output });
    // Giving up on a request does not take it back.
    if (tool.risk !== "read") return resolve({ status: "unknown", output: `${cause()}, and it was stopped part-way` });
    resolve({ status: "error", output: `The call was stopped because ${cause()}.` });
  });

  const result = await promise;
  // A read has no effect to be unsure about.
  if (result.status === "unknown" && tool.risk === "read" && !context.signal.aborted) {
    return { status: "error", output: `The call gave no result: ${result.output}.` };
  }
  return result;
}
