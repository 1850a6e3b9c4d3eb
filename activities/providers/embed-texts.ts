import { randomUUID } from "node:crypto";
import type { Backend } from "../../infra/backend.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { closeRequest, openSideRequest, type RequestResult, unpaid } from "../../infra/stores/model-requests.ts";
import { readStanding } from "../../infra/stores/usage.ts";
import type { ResolvedModel } from "../routing/models.ts";
import { checkBudgets } from "../usage/check-budgets.ts";
import { ModelError } from "./failure.ts";
import { modelFacts } from "./model-facts.ts";
import type { Embedder } from "./provider.ts";
import { Upstream } from "./upstream.ts";

interface Texts {
  userId: string;
  model: ResolvedModel;
  input: string[];
  dimensions?: number;
  signal: AbortSignal;
}

const isVector = (vector: unknown) => Array.isArray(vector) && vector.length > 0 && vector.every(Number.isFinite);

/** One attempt, budgeted and logged. Throws a ModelError, or the signal's reason. */
export async function embedTexts(
  { db: { sql }, config: { current: config } }: Pick<Backend, "db" | "config">,
  embed: Embedder,
  { userId, model, input, dimensions, signal }: Texts,
): Promise<{ vectors: number[][]; tokens: number }> {
  const requester = { purpose: "embedding", userId };
  const [standing] = await readStanding(sql, config.budgets, requester);
  const refusal = checkBudgets(config.budgets, standing!);
  if (refusal) throw refusal;

  const id = randomUUID();
  const totalMs = config.limits.modelCallTimeout;
  await openSideRequest(sql, requester, { id, model: model.ref, deadlineMs: totalMs });
  using upstream = new Upstream(signal, { totalMs });
  const start = performance.now();
  function record(outcome: Partial<RequestResult>) {
    const durationMs = Math.round(performance.now() - start);
    const result = { model: model.ref, fallback: false, durationMs, ...unpaid, ...outcome };
    return patiently(() => closeRequest(sql, id, result, { addToTurn: false }));
  }

  const { vectors, inputTokens } = await embed(model.provider, { model: model.name, input, dimensions }, upstream)
    .then((answer) => {
      if (answer.vectors?.length === input.length && answer.vectors.every(isVector)) return answer;
      throw new ModelError("server_error", "The answer did not hold a vector for each text.");
    })
    .catch(async (thrown) => {
      const error = upstream.failure(thrown);
      await record(
        error instanceof ModelError
          ? { reason: error.reason, error: error.message, httpStatus: error.status }
          : { reason: "interrupted" },
      );
      throw error;
    });

  // Gemini and Cohere report no count, and budgets need one.
  const tokens = inputTokens ?? Math.ceil(input.join("").length / 4);
  const counted = {
    inputTokens: tokens,
    outputTokens: 0,
    cacheReadTokens: null,
    cacheWriteTokens: null,
    reasoningTokens: null,
  };
  const cost = modelFacts(model).cost(counted);
  await record({
    chargedTokens: tokens,
    chargedUsd: cost ?? 0,
    ...(inputTokens !== null && { usage: counted, costUsd: cost }),
  });
  return { vectors, tokens };
}
