import type { Backend } from "../../infra/backend.ts";
import { log } from "../../infra/log.ts";
import {
  type DueText,
  ensureVectors,
  hasVectors,
  nearestItems,
  putOff,
  saveVector,
  takeDueTexts,
} from "../../infra/stores/context-vectors.ts";
import { ensureUser } from "../../infra/stores/keys.ts";
import { embedTexts } from "../providers/embed-texts.ts";
import { ModelError } from "../providers/failure.ts";
import { loadEmbedder } from "../providers/load-provider.ts";
import { findModel } from "../routing/models.ts";

type Host = Pick<Backend, "db" | "config">;

const batchSize = 64;
const [queryTimeoutMs, restMs, maxRestMs, refusedMs] = [2000, 10_000, 60_000, 600_000];
/** These say nothing about the service. */
const ofTheInput = ["invalid_request", "context_overflow"];
const ofTheUser = ["budget_exceeded", "user_suspended"];
const isOneOf = (error: unknown, reasons: string[]) => error instanceof ModelError && reasons.includes(error.reason);

async function embed(host: Host, ref: string, userId: string, input: string[], signal: AbortSignal) {
  const model = findModel(host.config.current, ref);
  const embedder = model && (await loadEmbedder(model.provider.protocol));
  if (!embedder) throw new Error(`memory.embeddingModel: The provider of ${ref} has no embeddings.`);
  return (await embedTexts(host, embedder, { userId, model, input, signal })).vectors;
}

/** When this process next asks a model that has failed to embed a query. */
const restingUntil = new Map<string, number>();

/** The ordinals of the items that are nearest in meaning. None, if the model or pgvector fails. */
export async function nearInMeaning(host: Host, userId: string, shelves: string[], query: string): Promise<number[]> {
  const { sql } = host.db;
  const { embeddingModel: model, minSimilarity } = host.config.current.memory;
  if (!model || (restingUntil.get(model) ?? 0) > Date.now() || !(await hasVectors(sql, shelves, model))) return [];
  try {
    const input = [query.slice(0, 2000).toWellFormed()];
    const [vector] = await embed(host, model, userId, input, AbortSignal.timeout(queryTimeoutMs));
    return await nearestItems(sql, { shelves, model, vector: vector!, minSimilarity, limit: 400 });
  } catch (error) {
    if (!isOneOf(error, [...ofTheInput, ...ofTheUser])) restingUntil.set(model, Date.now() + restMs);
    log.warn({ err: error, model }, "a search went by words alone");
    return [];
  }
}

/** A text that the model refuses is found by halving, and holds up no other. */
async function embedBatch(host: Host, model: string, userId: string, texts: DueText[], signal: AbortSignal) {
  const { sql } = host.db;
  try {
    const vectors = await embed(
      host,
      model,
      userId,
      texts.map(({ text }) => text),
      signal,
    );
    await sql.batch(texts.map((due, index) => saveVector(sql, due, model, vectors[index]!)));
  } catch (error) {
    if (!isOneOf(error, [...ofTheInput, ...ofTheUser])) throw error;
    if (texts.length > 1 && isOneOf(error, ofTheInput)) {
      const rest = texts.splice(Math.ceil(texts.length / 2));
      for (const half of [texts, rest]) await embedBatch(host, model, userId, half, signal);
    } else await sql.batch(texts.map((due) => putOff(sql, due, refusedMs)));
  }
}

/** Gives the job that embeds new and changed items, and all items when the model changes. */
export function createEmbedding(host: Host, signal: AbortSignal): () => Promise<void> {
  const { sql } = host.db;
  let failed: { model: string; pauseMs: number; until: number; error: unknown } | undefined;
  async function drain(model: string): Promise<void> {
    await ensureVectors(host.db);
    while (!signal.aborted && host.config.current.memory.embeddingModel === model) {
      const taken = await takeDueTexts(sql, model, batchSize);
      if (taken.length === 0) return;
      try {
        // Shared documents are nobody's, and are charged to the admin's own user.
        for (const [userId, texts] of Map.groupBy(taken, (due) => due.userId ?? "default")) {
          if (userId === "default") await ensureUser(sql, userId);
          await embedBatch(host, model, userId, texts, signal);
        }
      } catch (error) {
        await sql.batch(taken.map((due) => putOff(sql, due, 0)));
        if (!signal.aborted) throw error;
      }
    }
  }
  return async () => {
    const model = host.config.current.memory.embeddingModel;
    if (failed?.model !== model) failed = undefined;
    if (failed && failed.until > Date.now()) throw failed.error;
    if (!model) return;
    await drain(model).catch((error) => {
      const pauseMs = Math.min((failed?.pauseMs ?? 250) * 2, maxRestMs);
      failed = { model, pauseMs, until: Date.now() + pauseMs, error };
      throw error;
    });
    failed = undefined;
  };
}
