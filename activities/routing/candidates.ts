import type { ModelHealth } from "../../infra/stores/model-health.ts";
import type { Config } from "../../schema/config.ts";
import type { HistoryMessage } from "../../schema/message.ts";
import type { Candidate } from "../../schema/workflow.ts";
import { answeringModel } from "./mixture/find-mixture.ts";
import { chooseModel, findAgent, type TurnChoices } from "./models.ts";

/** The models that may answer a turn: its choice, then the agent's fallbacks or the instance's. */
export function candidates(config: Config, turn: TurnChoices): string[] {
  const fallbacks = findAgent(config, turn.agent)?.fallbacks ?? config.routing.fallbacks ?? config.routing.priority;
  return [...new Set([chooseModel(config, turn), ...fallbacks.map((ref) => answeringModel(config, ref))])];
}

/** The model that made the calls whose results the history ends with. It keeps its loop, and so its cache. */
export function toolLoopModel(history: readonly HistoryMessage[], turnId: string): string | undefined {
  if (history.at(-1)?.role !== "tool") return undefined;
  const asker = history.findLast(({ role }) => role === "assistant");
  return (asker?.turnId === turnId && asker.model) || undefined;
}

/** The models in the order in which to try them now. One whose breaker is open comes after the others. */
export function rank(models: readonly string[], health: readonly ModelHealth[], incumbent?: string): Candidate[] {
  const healthOf = (model: string) => health.find((row) => row.model === model);
  const place = (model: string) => ((healthOf(model)?.openMs ?? 0) > 0 ? 2 : model === incumbent ? 0 : 1);
  return models
    .toSorted((a, b) => place(a) - place(b))
    .map((model) => {
      const row = healthOf(model);
      return row?.coolingMs && row.coolingMs > 0
        ? { model, cooling: { ms: row.coolingMs, reason: row.reason } }
        : { model };
    });
}
