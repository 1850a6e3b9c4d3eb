import { Context } from "@temporalio/activity";
import { log, scrub } from "../../infra/log.ts";
import { changeSession } from "../../infra/postgres/db.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { fenceStep, noteFailure } from "../../infra/stores/steps.ts";
import { cleanText } from "../../schema/clean.ts";
import type { StepOutcome, TurnRef } from "../../schema/workflow.ts";
import type { Dependencies } from "../dependencies.ts";
import { instructed, limitsFor, offeredTools, turnTools } from "../profiles/equip.ts";
import { compileRequest } from "../prompt/compile-request.ts";
import { withFiles } from "../prompt/with-files.ts";
import { ModelError } from "../providers/failure.ts";
import { streamModel } from "../providers/stream-model.ts";
import { chooseModel, describeUnknownModel, findAgent, findModel } from "../routing/models.ts";
import { toolsInView } from "../tools/catalog/in-view.ts";
import { planCall } from "../tools/plan-calls.ts";
import { Answer } from "./answer.ts";
import { beginStep } from "./begin-step.ts";
import { spentBudget } from "./budget.ts";
import { commitStep, storedOutcome } from "./commit-step.ts";
import { watchTurn } from "./watch-turn.ts";

/** Aborts when the worker shuts down, and not when Temporal merely gives up on the attempt: its claim decides that. */
function shutdownSignal(): AbortSignal {
  const context = Context.current();
  const shutdown = new AbortController();
  context.cancellationSignal.addEventListener("abort", () => {
    if (context.cancellationDetails?.workerShutdown) shutdown.abort();
  });
  return shutdown.signal;
}

/** One attempt at one step: takes up waiting input, calls the model, shows its text and commits the result. */
export async function callModel(deps: Dependencies, ref: TurnRef & { step: number }): Promise<StepOutcome> {
  const { db } = deps;
  const { sessionId, turnId, step } = ref;
  const claim = Context.current().info.currentAttemptScheduledTimestampMs;
  const attempt = { sessionId, turnId, step, claim, writer: `${turnId}/${step}/${claim}` };
  const shutdown = shutdownSignal();
  using watch = watchTurn(db, ref);

  const open = await beginStep(deps, attempt, shutdown);
  if (!open) return storedOutcome(deps, attempt);

  const { state, history, shown } = open;
  const config = deps.config.current;
  const limits = limitsFor(config, state);
  const modelRef = chooseModel(config, state);
  const spent = spentBudget(step, history, limits);
  const agent = findAgent(config, state.agent);
  const tools = turnTools(config, state, deps.tools(config, agent ?? {}));

  const fenced = new AbortController();
  const steered = watch.abortWhen((now) => now.writer !== attempt.writer || (now.steered && !spent));
  const signal = AbortSignal.any([steered, fenced.signal, shutdown]);
  const writer = deps.openWriter(attempt, () => fenced.abort());
  const answer = new Answer(shown, writer);

  try {
    const model = findModel(config, modelRef);
    if (!agent) throw new ModelError("unknown_agent", `The config no longer has the agent "${state.agent}".`);
    if (!model) throw new ModelError("model_not_found", describeUnknownModel(config, modelRef));
    const offered = offeredTools(config, state, tools);
    const inView = toolsInView(offered, history, config.toolCatalog);
    const compiled = compileRequest({
      agent: instructed(config, state, agent),
      model,
      history,
      tools: inView,
      shown,
      lastStep: spent?.message,
    });
    const request = await withFiles(db.sql, model, compiled);
    for await (const event of streamModel(model.provider, request, { signal, idleMs: limits.modelIdleTimeout })) {
      answer.add(event);
    }
    if (answer.finish?.reason === "content_filter") {
      throw new ModelError("content_policy_blocked", `A filter stopped the answer (${answer.finish.vendorReason}).`);
    }
    if (!spent && answer.calls.length === 0 && answer.text.trim() === "") {
      throw new ModelError("server_error", "The model's answer was empty.");
    }
  } catch (error) {
    // A steer is no failure: the text so far becomes the step, and the next one takes the steer up.
    if (error instanceof ModelError || !steered.aborted) {
      const flush = writer.close();
      if (!(error instanceof ModelError)) {
        if (signal.aborted) return { kind: "superseded" };
        throw error;
      }
      const { reason, retryable, retryAfterMs } = error;
      const message = cleanText(scrub(`${modelRef}: ${error.message}`).slice(0, 2000));
      log.warn({ sessionId, turnId, step, reason }, message);
      await patiently(() =>
        changeSession(db, { sessionId }, [
          fenceStep(db.sql, attempt),
          ...flush(db.sql),
          noteFailure(db.sql, attempt, message),
        ]),
      );
      return {
        kind: "failed",
        reason,
        retryable,
        retryAfterMs,
        maxAttempts: limits.modelAttempts,
        baseDelayMs: limits.modelRetryDelay,
      };
    }
  }

  const flush = writer.close();
  const withCalls = answer.finish !== undefined && !spent;
  const circumstances = { backend: deps, state, tools, unknownFingerprints: open.unknownFingerprints };
  const calls = await Promise.all((withCalls ? answer.calls : []).map((call) => planCall(call, circumstances)));
  const usage = answer.finish?.usage ?? null;
  return commitStep(deps, open, {
    text: answer.text,
    parts: answer.parts({ withCalls }),
    model: modelRef,
    usage,
    calls,
    spent,
    flush,
  });
}
