import { LRUCache } from "lru-cache";
import type { Backend } from "../../../infra/backend.ts";
import { log } from "../../../infra/log.ts";
import type { HistoryMessage } from "../../../schema/message.ts";
import { backgroundModel, chooseModel, findModel } from "../../routing/models.ts";
import type { Step } from "../../turn/prepare-step.ts";
import { splitHistory } from "../boundaries.ts";
import { budgetOf } from "../budget.ts";
import { messageTokens, sum } from "../count-tokens.ts";
import { conversationOf, layersOf, measure, totalOf } from "../layers.ts";
import { tokensWithNotes } from "../notes.ts";
import type { PromptInput } from "../prompt-input.ts";
import { findCut, firstUnsummarised } from "./plan.ts";

/** Keeps the cost of a step bounded for a model of unknown window that never complains. */
const unknownWindowTokens = 400_000;
/** Less than this is not worth a call. */
const leastTokens = 500;
const maxKeptTokens = 20_000;

/** A turn whose summary has failed does not ask again at each of its steps. */
const failedTurns = new LRUCache<string, true>({ max: 1000, ttl: 300_000 });

/**
 * Gives the history that the step is to use. The first choice's window decides: a smaller fallback is sent less, and
 * costs the session nothing.
 */
export async function compactIfDue(
  backend: Backend,
  step: Step,
  input: PromptInput,
): Promise<readonly HistoryMessage[]> {
  const { config, state, history, agent } = step;
  const { compaction, compactAt, compactAtTokens = Infinity } = config.context;
  if (!compaction || input.mode === "minimal" || failedTurns.has(state.turnId)) return history;
  const first = findModel(config, chooseModel(config, state)) ?? step.model;
  const isFirst = first.ref === step.model.ref;
  const budget = isFirst ? input.budget : budgetOf(first, agent.maxOutputTokens).budget;

  const tokens = measure(layersOf(input), budget);
  const used = conversationOf(tokens);
  const free = (budget ?? unknownWindowTokens) - (totalOf(tokens) - used);
  const room = Math.min(free, compactAtTokens / compactAt, isFirst && step.shorten ? used / 2 : Infinity);
  if (used <= room * compactAt) return history;

  const asked = splitHistory(history).current.filter(({ role }) => role === "user");
  if (sum(asked, (message) => messageTokens(message, budget)) > free) return history;
  const cut = findCut(history, Math.min(room / 4, maxKeptTokens), budget);
  const older = history.slice(firstUnsummarised(history), cut);
  if (sum(older, (message) => tokensWithNotes(message, budget)) < Math.max(leastTokens, room / 10)) return history;

  const { compact } = await import("./compact.ts");
  const { userId, sessionId, turnId } = state;
  const done = await compact(backend, history, cut, {
    by: { userId, sessionId, turnId, step: step.attempt.step },
    models: [backgroundModel(config, state), step.model.ref],
    room,
    notesFor: state.memory && agent.recall !== false ? { userId, roomId: step.viewer.roomId } : undefined,
    signal: step.signal,
  });
  if (done.failure) {
    failedTurns.set(turnId, true);
    log.warn({ sessionId, turnId, reason: done.failure.reason }, "the conversation could not be summarised");
  }
  return done.history;
}
