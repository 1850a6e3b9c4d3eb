import { log } from "../../infra/log.ts";
import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { changeSession, type Db } from "../../infra/postgres/db.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { runOfTurn } from "../../infra/stores/automations.ts";
import { readHealth } from "../../infra/stores/model-health.ts";
import { fenceStep } from "../../infra/stores/steps.ts";
import type { Config } from "../../schema/config.ts";
import type { ModelFailure } from "../../schema/workflow.ts";
import type { ModelError } from "../providers/failure.ts";
import { rank } from "../routing/candidates.ts";
import { findAgent } from "../routing/models.ts";
import type { OpenStep } from "./begin-step.ts";
import type { StepRoute } from "./route-step.ts";

interface Failed {
  config: Config;
  route: StepRoute;
  /** Absent when no model was free to be called. */
  error?: ModelError;
  /** What the attempt has left to write. */
  queries: (sql: Sql) => Query[];
}

/** Commits what a failed attempt showed and spent, and gives the workflow the facts that its policy needs. */
export async function failAttempt(
  db: Db,
  open: OpenStep,
  { config, route, error, queries }: Failed,
): Promise<ModelFailure> {
  const { sql } = db;
  const { sessionId, turnId, step } = open.attempt;
  const { model = "" } = route;
  if (error) log.warn({ sessionId, turnId, step, model, reason: error.reason }, error.message);
  const [, run, ...results] = await patiently(() =>
    changeSession(db, { sessionId }, [
      fenceStep(sql, open.attempt),
      runOfTurn(sql, turnId),
      ...queries(sql),
      readHealth(sql),
    ]),
  );
  return {
    kind: "failed",
    failure: error && { model, reason: error.reason, futile: error.futile, amendable: error.amendable },
    candidates: rank(
      route.ranked.map((each) => each.model),
      results.at(-1)!,
    ),
    limits: {
      attempts: config.limits.modelAttempts,
      retryDelayMs: config.limits.modelRetryDelay,
      // Nobody is waiting for an automation's run, so it outlasts any quota.
      maxWaitMs: run.length > 0 ? undefined : findAgent(config, open.state.agent)?.maxWait,
    },
  };
}
