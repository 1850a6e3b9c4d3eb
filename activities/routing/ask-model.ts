import { randomUUID } from "node:crypto";
import type { Backend } from "../../infra/backend.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { readHealth } from "../../infra/stores/model-health.ts";
import { openSideRequest, type Requester } from "../../infra/stores/model-requests.ts";
import { readStanding } from "../../infra/stores/usage.ts";
import { cleanText } from "../../schema/clean.ts";
import type { Usage } from "../../schema/turn.ts";
import { ModelError } from "../providers/failure.ts";
import type { ModelRequest } from "../providers/provider.ts";
import { openRuntime, runtimeOfCredential } from "../runtimes/runtime.ts";
import { checkBudgets } from "../usage/check-budgets.ts";
import { MeteredCall } from "../usage/metered-call.ts";
import { rank } from "./candidates.ts";
import { describeUnknownModel, findModel } from "./models.ts";

export interface Question extends Requester {
  /** provider/model. For background work, `backgroundModel(config, turn)`. */
  model: string;
  request: Pick<ModelRequest, "messages"> & Partial<Omit<ModelRequest, "model">>;
  signal?: AbortSignal;
  /** Calls the model even while it is cooling down. */
  probe?: boolean;
}

/**
 * One attempt whose answer nobody watches: budgeted, logged, and bound by `limits.modelCallTimeout`.
 * Throws a ModelError, or the signal's reason.
 */
export async function askModel(
  host: Pick<Backend, "db" | "config">,
  question: Question,
): Promise<{ text: string; usage: Usage | null }> {
  const [{ sql }, config] = [host.db, host.config.current];
  const { userId, sessionId, signal = new AbortController().signal } = question;
  const { limits, budgets } = config;
  const model = findModel(config, question.model);
  if (!model) throw new ModelError("model_not_found", describeUnknownModel(config, question.model));

  const read = () => sql.batch([readStanding(sql, budgets, question), readHealth(sql)]);
  const [[standing], health] = await patiently(read, signal);
  const refusal = checkBudgets(budgets, standing!);
  if (refusal) throw refusal;
  const { cooling } = rank([model.ref], health)[0]!;
  if (cooling && !question.probe) {
    throw new ModelError(cooling.reason, `${model.ref} is cooling down.`, { retryAfterMs: cooling.ms });
  }

  const id = randomUUID();
  const totalMs = limits.modelCallTimeout;
  await patiently(() => openSideRequest(sql, question, { id, model: model.ref, deadlineMs: totalMs }), signal);
  const runtime = openRuntime(host, model, { name: runtimeOfCredential(model.provider), userId, sessionId });
  const call = new MeteredCall({ id, model, runtime, fallback: false, limits, health });
  const { maxOutputTokens } = model.settings;
  const request: ModelRequest = {
    system: "",
    tools: [],
    toolChoice: "none",
    maxOutputTokens,
    ...question.request,
    model: model.name,
  };
  const answer = { text: "", usage: null as Usage | null };
  let end: Parameters<MeteredCall["record"]>[1] = "answered";
  try {
    await call.run(request, { signal, totalMs }, (event) => {
      if (event.type === "text") answer.text += event.delta;
      if (event.type === "finish") answer.usage = event.usage;
    });
    return { ...answer, text: cleanText(answer.text) };
  } catch (error) {
    end = error instanceof ModelError ? error : "interrupted";
    throw error;
  } finally {
    await patiently(() => sql.batch(call.record(sql, end)));
  }
}
