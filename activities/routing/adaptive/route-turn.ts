import { patiently } from "../../../infra/postgres/errors.ts";
import { insertDecision, recentRecords } from "../../../infra/stores/route-decisions.ts";
import { fenceStep } from "../../../infra/stores/steps.ts";
import { changeTurn } from "../../../infra/stores/turn-state.ts";
import type { Config } from "../../../schema/config.ts";
import type { Dependencies } from "../../dependencies.ts";
import { modelFacts } from "../../providers/model-facts.ts";
import type { OpenStep } from "../../turn/begin-step.ts";
import { candidates } from "../candidates.ts";
import { findMixture } from "../mixture/find-mixture.ts";
import { choiceOf, findAgent, findModel } from "../models.ts";
import { advise } from "./advise.ts";
import { lackOf, needsOf } from "./needs.ts";

/** Decides once, before a turn's first call, and only where nobody has chosen. Gives the step as it then stands. */
export async function routeTurn({ db }: Dependencies, config: Config, open: OpenStep): Promise<OpenStep> {
  const { mode, window, profiles } = config.routing.adaptive;
  const { attempt, state, history } = open;
  if (mode === "off" || attempt.step > 1 || state.routedModel) return open;
  const agent = findAgent(config, state.agent);
  // A resumed turn may begin in the middle of a tool loop.
  const begins = history.at(-1)?.role === "user" && history.at(-1)!.turnId === state.turnId;
  const chosen = state.model ?? agent?.model ?? state.sessionModel ?? findMixture(config, choiceOf(config, state));
  if (!agent || !begins || chosen) return open;

  const models = candidates(config, state).filter((model) => config.routing.priority.includes(model));
  const needs = needsOf(history, agent.tools?.length !== 0);
  const records = await patiently(() => recentRecords(db.sql, needs.tools, window));
  const assessed = models.map((model) => ({
    ...(records.find((record) => record.model === model) ?? { model, attempts: 0, failures: 0 }),
    lacks: lackOf(needs, modelFacts(findModel(config, model)!)),
  }));
  const picksProfile = profiles && needs.code && needs.tools && !agent.profile && !state.profile;
  const decision = {
    turnId: state.turnId,
    mode,
    needs,
    candidates: assessed,
    baseline: models[0]!,
    advised: advise(assessed),
    advisedProfile: picksProfile ? ("coding" as const) : null,
  };
  const after = await patiently(() =>
    changeTurn(db, attempt, [fenceStep(db.sql, attempt), insertDecision(db.sql, decision)]),
  );
  return { ...open, state: after ?? state };
}
