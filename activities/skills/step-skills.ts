import type { TurnState } from "../../infra/stores/turn-state.ts";
import type { HistoryMessage, Part } from "../../schema/message.ts";
import type { ModelEvent } from "../providers/provider.ts";
import type { Tool } from "../tools/tool.ts";
import type { Installation } from "../workspace/guarded-paths.ts";
import { findSkills } from "./find-skills.ts";
import { offerSkills } from "./offer-skills.ts";
import { slashCall } from "./slash.ts";
import { skillTool } from "./tools.ts";

/** In place of a provider's id, on the calls that `/name` makes. */
const slashMark = "/name";

interface Step {
  state: TurnState;
  history: readonly HistoryMessage[];
  shown: string;
}

/**
 * The tools on offer, with the session's skills listed. When the input that the step has just taken up calls skills,
 * `invoked` stands in for the model's answer, so that those calls are checked and journalled like any other.
 */
export async function withSkills(
  installation: Installation,
  { state, history, shown }: Step,
  tools: readonly Tool[],
): Promise<{ offered: Tool[]; invoked?: ModelEvent[] }> {
  const skills = tools.some((tool) => tool.run === skillTool.run) ? await findSkills(installation, state) : [];
  const offered = offerSkills(tools, skills);
  const input = history.slice(
    history.findLastIndex(({ role, turnId }) => role !== "user" || turnId !== state.turnId) + 1,
  );
  const calls = input.flatMap(({ parts }): ModelEvent[] => {
    const call = skills.length > 0 ? slashCall(parts) : undefined;
    if (!skills.some(({ name, userInvocable }) => userInvocable && name === call?.name)) return [];
    return [{ type: "tool_call", vendorId: slashMark, name: skillTool.name, arguments: JSON.stringify(call) }];
  });
  if (calls.length === 0 || shown) return { offered };
  return { offered, invoked: [...calls, { type: "finish", reason: "stop", vendorReason: null, usage: null }] };
}

const isSlashCall = (part: Part) =>
  part.type === "tool_call" && part.name === skillTool.name && part.vendorId === slashMark;

/**
 * Shows the model what `/name` loaded as the end of the user's message. A call that the model did not make has no
 * signature, and Claude cannot think in a turn that begins with one.
 */
export function inlineInvoked(history: readonly HistoryMessage[]): HistoryMessage[] {
  const shown: HistoryMessage[] = [];
  const invoked = new Set<string>();
  for (const message of history) {
    const [first] = message.parts;
    if (first?.type === "tool_call" && message.parts.every(isSlashCall)) {
      for (const part of message.parts) if (part.type === "tool_call") invoked.add(part.callId);
    } else if (first?.type === "tool_result" && invoked.has(first.callId)) {
      const lead =
        first.status === "ok" ? "The skill is loaded. Follow it:" : "The skill did not load. Tell the user why:";
      const input = shown.pop()!;
      shown.push({ ...input, parts: [...input.parts, { type: "text", text: `\n\n[${lead}]\n${first.output}` }] });
    } else shown.push(message);
  }
  return shown;
}
