import type { Config } from "../../schema/config.ts";
import type { Candidate } from "../../schema/workflow.ts";
import { candidates, rank, toolLoopModel } from "../routing/candidates.ts";
import type { OpenStep } from "./begin-step.ts";

export interface StepRoute {
  /** Every model that may answer, best first. */
  ranked: Candidate[];
  /** The one that this attempt calls. None when each is cooling down or was ruled out by the workflow. */
  model: string | undefined;
  fallback: boolean;
}

export function routeStep(config: Config, { state, history, health }: OpenStep, avoid: readonly string[]): StepRoute {
  const models = candidates(config, state);
  const ranked = rank(models, health, toolLoopModel(history, state.turnId));
  const model = ranked.find((each) => !each.cooling && !avoid.includes(each.model))?.model;
  return { ranked, model, fallback: model !== models[0] };
}
