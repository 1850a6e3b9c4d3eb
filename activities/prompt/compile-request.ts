import type { AgentConfig } from "../../schema/config.ts";
import type { HistoryMessage } from "../../schema/message.ts";
import type { ModelRequest, ToolSpec } from "../providers/provider.ts";
import type { ResolvedModel } from "../routing/models.ts";
import { compileMessages, notice } from "./compile-messages.ts";

export interface PromptInput {
  agent: AgentConfig;
  model: ResolvedModel;
  history: readonly HistoryMessage[];
  tools: readonly ToolSpec[];
  /** Text of this step that an earlier attempt has already shown. */
  shown: string;
  /** Why this step is the turn's last, if it is. */
  lastStep?: string;
}

/** Pure: the same input gives the same request, byte for byte. */
export function compileRequest({ agent, model, history, tools, shown, lastStep }: PromptInput): ModelRequest {
  const messages = compileMessages(history, model.ref);
  if (lastStep) {
    messages.push(notice(`${lastStep} You can call no more tools. Tell the user what is done and what is left.`));
  }
  if (shown.trim()) messages.push({ role: "assistant", parts: [{ type: "text", text: shown }] });
  if (messages.at(-1)?.role === "assistant") {
    messages.push(notice("Your answer was cut off. Carry on from exactly where it stops, and repeat nothing."));
  }
  const caps = [agent.maxOutputTokens, model.settings.maxOutputTokens].filter((cap) => cap !== undefined);
  return {
    model: model.name,
    system: agent.instructions ?? "",
    messages,
    tools: tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    toolChoice: lastStep ? "none" : "auto",
    maxOutputTokens: caps.length > 0 ? Math.min(...caps) : undefined,
    reasoningEffort: agent.reasoningEffort,
    temperature: agent.temperature,
  };
}
