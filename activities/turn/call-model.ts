import { randomUUID } from "node:crypto";
import type { Sql } from "../../infra/postgres/connect.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { dropRequest, redirectRequest } from "../../infra/stores/model-requests.ts";
import { recordPrompt } from "../../infra/stores/prompts.ts";
import type { StepOutcome, StepRef } from "../../schema/workflow.ts";
import { handOver } from "../delegation/hand-over.ts";
import type { Dependencies } from "../dependencies.ts";
import type { Attempt } from "../long-running.ts";
import { limitsFor } from "../profiles/equip.ts";
import { ModelError } from "../providers/failure.ts";
import { routeTurn } from "../routing/adaptive/route-turn.ts";
import { gatherDrafts } from "../routing/mixture/gather-drafts.ts";
import { describeUnknownModel, findAgent, findModel } from "../routing/models.ts";
import { chooseRuntime, modelUnder, openRuntime } from "../runtimes/runtime.ts";
import { checkBudgets } from "../usage/check-budgets.ts";
import { MeteredCall } from "../usage/metered-call.ts";
import { answerStep } from "./answer-step.ts";
import { beginStep } from "./begin-step.ts";
import { spentBudget } from "./budget.ts";
import { commitStep, storedOutcome } from "./commit-step.ts";
import { failAttempt } from "./fail-attempt.ts";
import { routeStep } from "./route-step.ts";
import { watchTurn } from "./watch-turn.ts";

/** One attempt at one step: takes up waiting input, picks a model, has it answer and commits the result. */
export async function callModel(
  deps: Dependencies,
  ref: StepRef,
  { claim, shutdown, starting }: Attempt,
): Promise<StepOutcome> {
  const { db } = deps;
  const { sessionId, turnId, step } = ref;
  const attempt = { sessionId, turnId, step, claim, writer: `${turnId}/${step}/${claim}` };
  using watch = watchTurn(db, ref);

  const config = deps.config.current;
  const { limits } = config;
  const id = randomUUID();
  const begun = await beginStep(deps, attempt, { id, model: ref.model, deadlineMs: limits.modelIdleTimeout }, shutdown);
  if (!begun || (await handOver(deps, begun, id))) return storedOutcome(deps, attempt);
  const open = await routeTurn(deps, config, begun);

  const route = routeStep(config, open, ref.avoid ?? []);
  const turnAway = (error?: ModelError) =>
    failAttempt(db, open, { config, route, error, queries: (sql) => [dropRequest(sql, id)] });
  const refusal = checkBudgets(config.budgets, open.standing);
  if (refusal || route.model === undefined) return turnAway(refusal);
  const agent = findAgent(config, open.state.agent);
  if (!agent) return turnAway(new ModelError("unknown_agent", `The config has no agent "${open.state.agent}".`));
  const model = findModel(config, route.model);
  if (!model) return turnAway(new ModelError("model_not_found", describeUnknownModel(config, route.model)));
  const notes = await gatherDrafts(db.sql, config, open.state, ref);
  if ("kind" in notes) return patiently(() => dropRequest(db.sql, id)).then(() => notes);
  // Closing the row names the model too, so this is only for those who look meanwhile.
  if (model.ref !== ref.model) void redirectRequest(db.sql, id, model.ref).catch(() => {});

  const spent = spentBudget(step, open.history, limitsFor(config, open.state));
  const fenced = new AbortController();
  const steered = watch.abortWhen((now) => now.writer !== attempt.writer || (now.steered && !spent));
  const signal = AbortSignal.any([steered, fenced.signal, shutdown]);
  const writer = deps.openWriter(attempt, () => fenced.abort());
  const name = chooseRuntime(config, open.state, model, route.fallback);
  const runtime = openRuntime(deps, model, { name, userId: open.state.userId, sessionId, turnId });
  const call = new MeteredCall({ id, model, runtime, fallback: route.fallback, limits, health: open.health });
  const record = (sql: Sql, end: Parameters<MeteredCall["record"]>[1], addToTurn = true) => [
    ...(call.prompt ? [recordPrompt(sql, id, call.prompt)] : []),
    ...(call.wasSent ? call.record(sql, end, { addToTurn }) : [dropRequest(sql, id)]),
  ];

  const settled = {
    ...open,
    config,
    agent,
    model: modelUnder(name, model),
    spent,
    signal,
    notes,
    shorten: ref.shorten?.includes(model.ref) ?? false,
  };
  try {
    const result = await answerStep(deps, settled, { call, writer, steered }).catch((error: unknown) => {
      if (error instanceof ModelError) return error;
      throw error;
    });
    // Or turns could end faster than Temporal takes their starts, which would then time out unrecorded.
    await starting;
    const flush = writer.close();
    if (result instanceof ModelError) {
      const queries = (sql: Sql) => [...flush(sql), ...record(sql, result)];
      return await failAttempt(db, open, { config, route, error: result, queries });
    }
    const last = (sql: Sql) => record(sql, result.whole ? "answered" : "interrupted", false);
    return await commitStep(deps, open, { ...result, flush, last });
  } catch (error) {
    writer.close();
    // What was spent counts even though the attempt may no longer change its session.
    await patiently(() => db.sql.batch(record(db.sql, "interrupted", false)));
    if (signal.aborted) return { kind: "superseded" };
    throw error;
  }
}
