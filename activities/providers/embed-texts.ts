import type { Backend } from "../../infra/backend.ts";
import { readStanding } from "../../infra/stores/usage.ts";
import type { ResolvedModel } from "../routing/models.ts";
import { checkBudgets } from "../usage/check-budgets.ts";
import { loggedCall } from "../usage/logged-call.ts";
import { ModelError } from "./failure.ts";
import { modelFacts } from "./model-facts.ts";
import type { Embedder, Transport } from "./provider.ts";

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

  async function send(transport: Transport) {
    const { vectors, inputTokens } = await embed(model.provider, { model: model.name, input, dimensions }, transport);
    if (vectors?.length !== input.length || !vectors.every(isVector)) {
      throw new ModelError("server_error", "The answer did not hold a vector for each text.");
    }
    // Gemini and Cohere report no count, and budgets need one.
    return { vectors, tokens: inputTokens ?? Math.ceil(input.join("").length / 4), counted: inputTokens !== null };
  }
  const terms = { requester, model: model.ref, totalMs: config.limits.modelCallTimeout, signal };
  return loggedCall(sql, terms, send, ({ tokens, counted }) => {
    const unknown = { cacheReadTokens: null, cacheWriteTokens: null, reasoningTokens: null };
    const usage = { inputTokens: tokens, outputTokens: 0, ...unknown };
    const costUsd = modelFacts(model).cost(usage);
    return { chargedTokens: tokens, chargedUsd: costUsd ?? 0, ...(counted && { usage, costUsd }) };
  });
}
