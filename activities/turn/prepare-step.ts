import type { AgentConfig, Config } from "../../schema/config.ts";
import type { TurnError } from "../../schema/turn.ts";
import { withAuthors } from "../delegation/equip-turn.ts";
import type { Dependencies } from "../dependencies.ts";
import { instructed, offeredTools, turnTools } from "../profiles/equip.ts";
import { compileRequest } from "../prompt/compile-request.ts";
import { shortenHistory } from "../prompt/shorten-history.ts";
import { withContext } from "../prompt/with-context.ts";
import { withFiles } from "../prompt/with-files.ts";
import type { ResolvedModel } from "../routing/models.ts";
import { inlineInvoked, withSkills } from "../skills/step-skills.ts";
import { toolsInView } from "../tools/catalog/in-view.ts";
import type { OpenStep } from "./begin-step.ts";
import { askingForValue, schemaNotes } from "./structured-step.ts";

/** An open step, and what this attempt has settled about it. */
export interface Step extends OpenStep {
  config: Config;
  agent: AgentConfig;
  model: ResolvedModel;
  /** Set when this is the last step that the turn's limits allow. */
  spent: TurnError | undefined;
  /** The whole history has overflowed this model's window. */
  shorten: boolean;
  /** What the model is told ahead of the turn's first message. */
  notes: string[];
  /** Aborts on a steer, a cancel, a lost claim or the worker's shutdown. */
  signal: AbortSignal;
}

/** The request for the step's model, and every tool that the answer may call. A ModelError fails the attempt. */
export async function prepareStep(deps: Dependencies, step: Step) {
  const { config, model, state, shown, spent } = step;
  const tools = turnTools(config, state, deps.tools(config, step.agent));
  const { offered, invoked } = await withSkills(deps, step, offeredTools(config, state, tools));
  const inView = toolsInView(offered, step.history, config.toolCatalog);
  const agent = instructed(config, state, step.agent);
  const whole = withAuthors(inlineInvoked(step.history), state);
  const kept = (step.shorten && shortenHistory(whole)) || whole;
  const history = withContext(kept, state.turnId, [...step.notes, ...schemaNotes(step)]);
  const compiled = compileRequest({ agent, model, history, tools: inView, shown, lastStep: spent?.message });
  return {
    request: await withFiles(deps.db.sql, model, await askingForValue(deps.db.sql, step, compiled)),
    tools,
    invoked,
  };
}
