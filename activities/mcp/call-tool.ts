import { ProtocolError, SdkHttpError, type Tool as Definition, UnauthorizedError } from "@modelcontextprotocol/client";
import { scrub } from "../../infra/log.ts";
import type { CallResult } from "../../infra/stores/tool-calls.ts";
import type { McpLink } from "./link.ts";
import { toResult } from "./to-result.ts";

/** The tool's own timeout arrives through the signal. */
const noTimeoutMs = 2 ** 31 - 1;

/** Whether the request is known not to have reached the tool. */
const wasTurnedAway = (error: unknown): boolean =>
  error instanceof UnauthorizedError ||
  (error instanceof SdkHttpError && error.status >= 400 && error.status < 500 && error.status !== 408) ||
  (error instanceof Error && (error.cause as NodeJS.ErrnoException | undefined)?.code === "ECONNREFUSED");

interface McpCall {
  server: string;
  link: McpLink;
  definition: Definition;
  input: Record<string, unknown>;
  signal: AbortSignal;
}

/** A call that may have reached the tool is never sent again: without an answer, its outcome is unknown. */
export async function callTool(call: McpCall, mayResend = true): Promise<CallResult> {
  const { server, link, definition, input, signal } = call;
  const notRun = (why: string): CallResult => ({
    status: "error",
    output: `The MCP server "${server}" ${why}, so the tool did not run.`,
  });
  const connection = await link.connection(signal);
  if (!connection || signal.aborted) return notRun("is not connected");
  try {
    const options = { signal, timeout: noTimeoutMs, toolDefinition: definition };
    return toResult(
      await link.during(connection.client.callTool({ name: definition.name, arguments: input }, options)),
    );
  } catch (error) {
    if (error instanceof ProtocolError) return { status: "error", output: scrub(error.message).slice(0, 2000) };
    if (wasTurnedAway(error)) {
      const status = error instanceof SdkHttpError ? error.status : undefined;
      // These two are how a server that has restarted says that it does not know the session.
      if (mayResend && (status === 404 || status === 400) && connection.client.transport?.sessionId) {
        await connection.close();
        return callTool(call, false);
      }
      return notRun(status ? `refused the call with the status ${status}` : "could not be reached or refused the call");
    }
    const cause = signal.aborted
      ? "had not answered when the call timed out or was cancelled"
      : "gave no usable answer";
    return {
      status: "unknown",
      output: `the MCP server "${server}" ${connection.ended ? "stopped before it answered" : cause}`,
    };
  }
}
