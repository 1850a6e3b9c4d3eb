import { changeSession } from "../../infra/postgres/db.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { type ModelHealth, readHealth } from "../../infra/stores/model-health.ts";
import { type NewRequest, openStepRequest } from "../../infra/stores/model-requests.ts";
import { claimStep, type StepAttempt } from "../../infra/stores/steps.ts";
import { unknownFingerprints } from "../../infra/stores/tool-calls.ts";
import { type TurnState, turnState } from "../../infra/stores/turn-state.ts";
import { readStanding, type Standing } from "../../infra/stores/usage.ts";
import { type TurnViewer, turnViewer } from "../../infra/stores/viewers.ts";
import type { HistoryMessage } from "../../schema/message.ts";
import type { Dependencies } from "../dependencies.ts";

export interface OpenStep {
  attempt: StepAttempt;
  state: TurnState;
  history: readonly HistoryMessage[];
  /** Text that earlier attempts at this step have shown. */
  shown: string;
  unknownFingerprints: Set<string>;
  health: readonly ModelHealth[];
  standing: Standing;
  viewer: TurnViewer;
}

/** Claims the step and reads what its request is made of. Gives nothing when the step or the turn is over. */
export async function beginStep(
  deps: Dependencies,
  attempt: StepAttempt,
  request: NewRequest,
  signal: AbortSignal,
): Promise<OpenStep | undefined> {
  const { db } = deps;
  const { sql } = db;
  const { sessionId } = attempt;
  return patiently(async () => {
    const read = deps.readHistory(sql, sessionId);
    const [[claimed], [state], rows, unknown, health, [standing], [viewer]] = await changeSession(db, { sessionId }, [
      claimStep(sql, attempt),
      turnState(sql, attempt),
      read.query,
      unknownFingerprints(sql, sessionId),
      readHealth(sql),
      readStanding(sql, deps.config.current.budgets, attempt),
      turnViewer(sql, attempt.turnId),
      openStepRequest(sql, attempt, request),
    ]);
    if (!state || typeof claimed?.shown !== "string") return undefined;
    return {
      attempt,
      state,
      history: read.history(rows, state.headId),
      shown: claimed.shown,
      health,
      standing: standing!,
      viewer: viewer!,
      unknownFingerprints: new Set(unknown.map(({ fingerprint }) => fingerprint)),
    };
  }, signal);
}
