// Claude's rules about thinking, on Anthropic's API and on Bedrock.
import type { ModelRequest, PromptMessage } from "./provider.ts";
import { thinkingBudgets } from "./wire.ts";

const defaultMaxTokens = 16_384;
const leastBudget = 1024;

/** Up to 4.5, Claude takes a budget of tokens, as do other vendors' models on this protocol. Later ones take an effort. */
const takesEffort = (model: string) => /claude-[a-z]+-(4[-.][6-9]\b|[5-9]\b|\d\d\b)/.test(model);

/** The assistant's messages since the user last spoke. Words straight after a tool's result are part of that result. */
function runningLoop(messages: PromptMessage[]): PromptMessage[] {
  const spoke = messages.findLastIndex(
    ({ role, parts }) => role === "assistant" && !parts.some(({ type }) => type === "tool_call"),
  );
  return messages.slice(spoke + 1).filter(({ role }) => role === "assistant");
}

type Thinking = { type: "adaptive" | "disabled" } | { type: "enabled"; budget_tokens: number };

export function thinkingSettings({
  model,
  messages,
  reasoningEffort: effort,
  maxOutputTokens,
  outputRoom = Infinity,
  temperature,
  topP,
}: ModelRequest) {
  const budget = thinkingBudgets[effort ?? "none"];
  const usual = /claude-3-(?!7)/.test(model) ? 4096 : defaultMaxTokens + Math.min(budget, 15_000);
  const maxTokens = maxOutputTokens ?? Math.min(usual, outputRoom);
  const loop = runningLoop(messages);
  const signed = ({ parts: [first] }: PromptMessage) => first?.type === "reasoning" && Boolean(first.signature);
  // Thinking cannot be turned on in a tool loop that began without it, or that another model took part in.
  const foreign = loop.some((message) => message.foreign);

  let thinking: Thinking | undefined;
  if (effort === "none") thinking = { type: "disabled" };
  else if (effort && !foreign && takesEffort(model)) thinking = { type: "adaptive" };
  else if (effort && !foreign && maxTokens > leastBudget && (!loop[0] || signed(loop[0]))) {
    thinking = {
      type: "enabled",
      budget_tokens: Math.max(Math.min(budget, Math.floor(maxTokens * 0.75)), leastBudget),
    };
  }
  const on = thinking !== undefined && effort !== "none";
  // Nor may that loop then hold thinking of the model's own.
  const strip = effort !== undefined && !on && !takesEffort(model);
  const bare = (message: PromptMessage) => ({
    ...message,
    parts: message.parts.filter(({ type }) => type !== "reasoning"),
  });
  return {
    thinking,
    maxTokens,
    effort: effort !== "none" && takesEffort(model) ? effort : undefined,
    temperature: on || temperature === undefined ? undefined : Math.min(temperature, 1),
    // Claude takes only one of the two.
    topP: on || temperature !== undefined ? undefined : topP,
    messages: strip ? messages.map(bare) : messages,
  };
}
