import { log } from "../../infra/log.ts";
import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { changeSession } from "../../infra/postgres/db.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import {
  completeUnlessSteered,
  endOverBudget,
  fenceStep,
  finishStep,
  type StepAttempt,
  type StepResult,
} from "../../infra/stores/steps.ts";
import { insertCall, type NewCall, openCalls } from "../../infra/stores/tool-calls.ts";
import { changeTurn, type TurnState, turnState } from "../../infra/stores/turn-state.ts";
import type { TurnError } from "../../schema/turn.ts";
import type { Ended, StepFinished } from "../../schema/workflow.ts";
import type { Dependencies } from "../dependencies.ts";
import { chooseModel } from "../routing/models.ts";
import { journalHindrance, type PlannedCall } from "../tools/plan-calls.ts";
import type { OpenStep } from "./begin-step.ts";
import { outcomeOf } from "./outcome.ts";

interface Finished extends StepResult {
  calls: PlannedCall[];
  /** Set when this was the last step that a budget allowed. */
  spent: TurnError | undefined;
  /** Commits the deltas that are still queued. */
  flush(sql: Sql): Query[];
  /** Writes to rows that other sessions share, and so goes at the end of the transaction. */
  last(sql: Sql): Query[];
}

function stepOutcome(
  deps: Dependencies,
  state: TurnState | undefined,
  calls: Pick<NewCall, "id" | "name" | "risk">[],
  answeredBy?: string,
): StepFinished | Ended {
  const outcome = outcomeOf(state);
  if (outcome.kind === "ended") return outcome;
  return {
    kind: "finished",
    model: answeredBy ?? chooseModel(deps.config.current, state!),
    calls: calls.map(({ id, name, risk }) => ({
      callId: id,
      name,
      read: risk === "read",
      quick: risk === "read" && deps.pace.isQuick(name),
    })),
    wait: outcome.kind === "waiting" && calls.length > 0 ? outcome.wait : undefined,
  };
}

/** Stores the answer, journals its calls, asks for approvals and, if nothing is left to do, ends the turn. */
export async function commitStep(deps: Dependencies, { attempt, state }: OpenStep, finished: Finished) {
  const { db } = deps;
  const { sql } = db;
  const { calls, spent } = finished;
  const { approvalTimeout } = deps.config.current.limits;
  const ending = () => (spent ? endOverBudget(sql, attempt, spent) : completeUnlessSteered(sql, attempt));

  const after = await patiently(() =>
    changeTurn(
      db,
      attempt,
      [
        fenceStep(sql, attempt),
        ...finished.flush(sql),
        finishStep(sql, attempt, finished),
        ...calls.map((call) => insertCall(sql, state, attempt.step, call)),
        ...calls.flatMap((call) => journalHindrance(sql, call.id, call, approvalTimeout)),
        ...(calls.length === 0 ? [ending()] : []),
        ...finished.last(sql),
      ],
      { movesTurns: calls.length === 0 },
    ),
  );
  const open = calls.filter(({ result }) => !result);
  const outcome = stepOutcome(deps, after, open, finished.model);
  if (outcome.kind === "ended") {
    const { sessionId, turnId, step } = attempt;
    log.info({ sessionId, turnId, status: outcome.status, reason: outcome.reason, steps: step }, "turn ended");
  }
  return outcome;
}

/** What an earlier attempt, or an earlier run of the workflow, made of this step. */
export async function storedOutcome(deps: Dependencies, attempt: StepAttempt): Promise<StepFinished | Ended> {
  const { db } = deps;
  const [, [state], calls] = await patiently(() =>
    changeSession(db, { sessionId: attempt.sessionId, movesTurns: true }, [
      db.sql`select settle_cancel(${attempt.turnId})`,
      turnState(db.sql, attempt),
      openCalls(db.sql, attempt.turnId, attempt.step),
    ]),
  );
  return stepOutcome(deps, state, calls);
}
