import { modelFacts } from "../providers/model-facts.ts";
import type { ResolvedModel } from "../routing/models.ts";

const usualAnswerTokens = 32_000;

/** How a model's window is shared between the prompt and the answer. Both are absent when it is unknown. */
export function budgetOf(model: ResolvedModel, agentCap?: number) {
  const caps = [agentCap, model.settings.maxOutputTokens].filter((cap) => cap !== undefined);
  const outputCap = caps.length > 0 ? Math.min(...caps) : undefined;
  const window = modelFacts(model).contextWindow;
  const budget = window && window - Math.min(outputCap ?? usualAnswerTokens, Math.ceil(window / 4));
  return { window, budget, outputCap };
}
