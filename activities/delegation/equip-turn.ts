import type { TurnState } from "../../infra/stores/turn-state.ts";
import type { Config } from "../../schema/config.ts";
import type { HistoryMessage } from "../../schema/message.ts";
import { automationTools } from "../automations/tools.ts";
import { findAgent } from "../routing/models.ts";
import { oneLine } from "../tools/catalog/family.ts";
import { selectTools } from "../tools/catalog/select-tools.ts";
import type { Tool } from "../tools/tool.ts";
import { delegate, delegationTools } from "./tools.ts";

const handsWorkOn = new Set([...delegationTools, ...automationTools].map(({ name }) => name));

/** The agents that this turn can hand work to. In a room, only those that are invited. */
export const specialistsOf = (config: Config, { agent, specialists, task }: TurnState): string[] =>
  task ? [] : Object.keys(config.agents).filter((name) => name !== agent && (specialists?.includes(name) ?? true));

/** A task gets only those of its agent's tools that its parent has too, and none that hands work on. */
export function delegatedTools(config: Config, state: TurnState, tools: Map<string, Tool>): Tool[] {
  if (state.task) {
    const kept = [...tools.values()].filter(({ name }) => name !== "tool_catalog_expand" && !handsWorkOn.has(name));
    const { tools: entries } = findAgent(config, state.task.parentAgent) ?? { tools: [] };
    return [...selectTools({ tools: kept, entries, defined: [] }, config.toolCatalog).values()];
  }
  const lines = specialistsOf(config, state).map(
    (name) => `\n- ${name}: ${oneLine(config.agents[name]!.description ?? "", 200)}`,
  );
  return [...tools.values()].flatMap((tool) => {
    if (tool.run !== delegate.run) return tool;
    return lines.length > 0 ? { ...tool, description: tool.description + lines.join("") } : [];
  });
}

/** Tells the model where it stands, when that is not alone with one user. */
export function rolePrompt({ task, agent, specialists }: TurnState): string | undefined {
  if (task?.kind === "subagents") return "You are a subagent with one task. What you write is its result.";
  if (task) return `You are @${agent}, a specialist. Your reply is posted in the chat under that name.`;
  return specialists ? "Several people share this chat. Each message begins with its author in brackets." : undefined;
}

/** In a room, the model is told who wrote each message. */
export const withAuthors = (
  history: readonly HistoryMessage[],
  state: Pick<TurnState, "specialists">,
): readonly HistoryMessage[] =>
  state.specialists
    ? history.map((message) =>
        message.role === "user" && message.author
          ? { ...message, parts: [{ type: "text", text: `[${message.author}] ` }, ...message.parts] }
          : message,
      )
    : history;
