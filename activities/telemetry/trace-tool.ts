import type { CallResult } from "../../infra/stores/tool-calls.ts";
import { tracing } from "../../infra/telemetry/tracing.ts";
import type { ToolContext } from "../../schema/config.ts";

export function traceTool(name: string, input: unknown, context: ToolContext, run: () => Promise<CallResult>) {
  if (!tracing) return run();
  const { start, end, within, capturesContent } = tracing;
  const span = start(`execute_tool ${name}`, {
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": name,
      "gen_ai.tool.type": "function",
      "gen_ai.tool.call.id": context.idempotencyKey,
      "gen_ai.conversation.id": context.sessionId,
      ...(capturesContent && { "gen_ai.tool.call.arguments": JSON.stringify(input) }),
    },
  });
  return within(span, run).then((result) => {
    if (capturesContent) span.setAttribute("gen_ai.tool.call.result", result.output);
    end(span, result.status === "ok" ? null : result.status);
    return result;
  });
}
