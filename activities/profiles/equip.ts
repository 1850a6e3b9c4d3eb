import type { TurnState } from "../../infra/stores/turn-state.ts";
import type { AgentConfig, Config, Limits } from "../../schema/config.ts";
import { delegatedTools, rolePrompt } from "../delegation/equip-turn.ts";
import { modeOf } from "../permissions/modes.ts";
import { asTool, exitPlanMode } from "../permissions/waiting-tools.ts";
import { findAgent } from "../routing/models.ts";
import { entryMatches } from "../tools/catalog/select-tools.ts";
import type { Tool } from "../tools/tool.ts";
import { codingPrompt, planPrompt } from "./prompts.ts";

const codingTools = ["read", "write", "edit", "glob", "grep", "bash", "todo_write", "cli_*"];

/** An agent that names a profile keeps it, whatever its session asks for. */
function profileOf(config: Config, state: TurnState) {
  const name = findAgent(config, state.agent)?.profile ?? state.profile ?? "assistant";
  const { maxSteps } = config.limits;
  const builtIn =
    name === "coding"
      ? { instructions: codingPrompt, tools: codingTools, maxSteps: 4 * maxSteps }
      : { instructions: "", tools: [], maxSteps };
  const changed = config.profiles[name];
  return {
    instructions: changed?.instructions ?? builtIn.instructions,
    tools: changed?.tools ?? builtIn.tools,
    maxSteps: changed?.maxSteps ?? builtIn.maxSteps,
  };
}

export const limitsFor = (config: Config, state: TurnState): Limits => ({
  ...config.limits,
  maxSteps: profileOf(config, state).maxSteps,
});

/** The agent with its profile's prompt ahead of its own, and the request's and plan mode's after it. */
export function instructed(config: Config, state: TurnState, agent: AgentConfig): AgentConfig {
  const { instructions, temperature, reasoningEffort, maxOutputTokens: cap } = state.options ?? {};
  const layers = [
    profileOf(config, state).instructions,
    agent.instructions,
    instructions,
    rolePrompt(state),
    state.planMode && planPrompt,
  ];
  return {
    ...agent,
    instructions: layers.filter(Boolean).join("\n\n"),
    temperature: temperature ?? agent.temperature,
    reasoningEffort: reasoningEffort ?? agent.reasoningEffort,
    maxOutputTokens: cap ? Math.min(cap, agent.maxOutputTokens ?? cap) : agent.maxOutputTokens,
  };
}

/** The agent's tools with the profile's in view, and those that only this turn has. A client's tool hides ours. */
export function turnTools(config: Config, state: TurnState, agentTools: Map<string, Tool>): Map<string, Tool> {
  if (state.options?.withoutTools) return new Map();
  const mustCall = state.options?.mustCall;
  if (mustCall) {
    const forced = (state.clientTools ?? []).filter(({ name }) => mustCall.includes(name));
    return new Map(forced.map((tool) => [tool.name, asTool(tool)]));
  }
  const wanted = profileOf(config, state).tools;
  const tools = [
    ...delegatedTools(config, state, agentTools).map((tool) =>
      wanted.some((entry) => entryMatches(entry, tool.name)) ? { ...tool, family: undefined } : tool,
    ),
    ...(state.clientTools ?? []).map(asTool),
    ...(state.planMode ? [exitPlanMode] : []),
  ];
  return new Map(tools.map((tool) => [tool.name, tool]));
}

/** The tools that the model is told of. */
export function offeredTools(config: Config, state: TurnState, tools: Map<string, Tool>): Tool[] {
  const onlyReads = state.planMode || modeOf(config, state) === "explore";
  return [...tools.values()].filter(({ risk }) => !onlyReads || risk === "read");
}
