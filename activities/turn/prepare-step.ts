import type { AgentConfig, Config } from "../../schema/config.ts";
import type { TurnError } from "../../schema/turn.ts";
import type { Dependencies } from "../dependencies.ts";
import { instructed, offeredTools, turnTools } from "../profiles/equip.ts";
import { budgetOf } from "../prompt/budget.ts";
import { totalOf } from "../prompt/layers.ts";
import { stepPrompt } from "../prompt/step-prompt.ts";
import { withFiles } from "../prompt/with-files.ts";
import type { ModelRequest } from "../providers/provider.ts";
import type { ResolvedModel } from "../routing/models.ts";
import { withSkills } from "../skills/step-skills.ts";
import { toolsInView } from "../tools/catalog/in-view.ts";
import type { OpenStep } from "./begin-step.ts";
import { corrections, schemaNotes, schemaOf } from "./structured-step.ts";

/** An open step, and what this attempt has settled about it. */
export interface Step extends OpenStep {
  config: Config;
  agent: AgentConfig;
  model: ResolvedModel;
  /** Set when this is the last step that the turn's limits allow. */
  spent: TurnError | undefined;
  /** The provider has refused this step's prompt as too large. */
  shorten: boolean;
  /** What the model is told ahead of the turn's first message. */
  notes: string[];
  /** Aborts on a steer, a cancel, a lost claim or the worker's shutdown. */
  signal: AbortSignal;
}

/** The request for the step's model, and every tool that the answer may call. A ModelError fails the attempt. */
export async function prepareStep(deps: Dependencies, step: Step) {
  const { config, model, state, spent } = step;
  const tools = turnTools(config, state, deps.tools(config, step.agent));
  const { offered, invoked } = await withSkills(deps, step, offeredTools(config, state, tools));
  const { maxOutputTokens, reasoningEffort, temperature } = instructed(config, state, step.agent);
  const { topP, seed, mustCall } = state.options ?? {};
  const { window, budget, outputCap } = budgetOf(model, maxOutputTokens);
  const last = spent
    ? [`${spent.message} You can call no more tools. Tell the user what is done and what is left.`]
    : mustCall
      ? [`Answer with a call to ${mustCall.join(" or ")}, and with no text.`]
      : [];
  const { prompt, sent } = await stepPrompt(deps, step, {
    budget,
    toolsFor: (history) => toolsInView(offered, history, config.toolCatalog),
    context: [...step.notes, ...schemaNotes(step)],
    closing: [...last, ...(await corrections(deps.db.sql, step))],
  });
  const outputRoom = window && window - totalOf(sent.layers);
  const request: ModelRequest = {
    ...(await withFiles(deps.db.sql, model, prompt, sent.recipe.budget)),
    model: model.name,
    toolChoice: spent ? "none" : "auto",
    maxOutputTokens: outputCap && Math.min(outputCap, outputRoom ?? Infinity),
    outputRoom,
    reasoningEffort,
    temperature,
    topP,
    seed,
    mustCall: mustCall && !spent,
    outputSchema: schemaOf(step) ?? undefined,
    cacheKey: config.context.caching ? state.sessionId : undefined,
  };
  return { request, sent, tools, invoked };
}
