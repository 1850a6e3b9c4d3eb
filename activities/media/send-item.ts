import { randomUUID } from "node:crypto";
import type { Backend } from "../../infra/backend.ts";
import type { Query } from "../../infra/postgres/connect.ts";
import { transaction } from "../../infra/postgres/db.ts";
import { openSideRequest, type RequestResult } from "../../infra/stores/model-requests.ts";
import { readStanding } from "../../infra/stores/usage.ts";
import type { ModelError } from "../providers/failure.ts";
import { confined } from "../providers/load-provider.ts";
import { Upstream } from "../providers/upstream.ts";
import type { ResolvedModel } from "../routing/models.ts";
import { checkBudgets } from "../usage/check-budgets.ts";
import { readMedia } from "./gallery.ts";
import { endItem, finishItem, isClaimed, type Item, later, logRequest, record } from "./items.ts";
import type { Made, Maker } from "./maker.ts";
import { billFor } from "./price.ts";

const maxAttempts = 4;
const maxWaitMs = 600_000;

async function makerFor({ kind }: Item, { provider }: ResolvedModel): Promise<Maker> {
  if (provider.protocol !== "gemini") return (await import("./openai.ts")).makeImage;
  return (await import("./gemini.ts"))[kind === "video" ? "startVideo" : "makeImage"];
}

const neverConnected = (error: unknown): boolean =>
  error instanceof Error &&
  (/^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/.test((error as NodeJS.ErrnoException).code ?? "") ||
    neverConnected(error.cause));

/** A gateway that gave up waiting says nothing of what the model did. */
const wasTurnedDown = ({ status = 0 }: ModelError) => status >= 300 && ![502, 504, 524].includes(status);

/** Sends a queued item's one paid request. The claim is committed first, so a crash cannot hide that it was sent. */
export async function sendItem(backend: Backend, queued: Item, model: ResolvedModel): Promise<void> {
  const { sql } = backend.db;
  const config = backend.config.current;
  const { userId, kind, request } = queued;
  const by = { purpose: kind, userId, sessionId: queued.sessionId ?? undefined, turnId: queued.turnId ?? undefined };
  const overBudget = checkBudgets(config.budgets, (await readStanding(sql, config.budgets, by))[0]!);
  if (overBudget) return record(sql, queued, () => [endItem(sql, queued, "failed", overBudget.message)]);
  const references = await Promise.all((request.references ?? []).map((id) => readMedia(sql, { userId }, id)));
  const make = await makerFor(queued, model);

  const item = { ...queued, requestId: randomUUID(), startedAt: new Date() };
  const totalMs = config.limits.modelCallTimeout;
  const deadlineMs = Math.min(totalMs + (kind === "video" ? config.media.videoTimeout : 0), 2 ** 31 - 1);
  const claimed = await transaction(backend.db, async ({ sql: tx }) => {
    const { count } = await tx`update media_items set status = 'running', request_id = ${item.requestId},
      attempts = attempts + 1, started_at = now() where id = ${item.id} and status = 'queued'`;
    if (count > 0) await openSideRequest(tx, by, { id: item.requestId, model: model.ref, deadlineMs });
    return count > 0;
  });
  if (!claimed) return;

  const close = (outcome: Partial<RequestResult>, queries: () => Query[]) =>
    record(sql, item, () => [...queries(), ...logRequest(sql, item, outcome)]);

  // Nothing but its deadline stops a request that is being paid for.
  using upstream = new Upstream(new AbortController().signal, { totalMs });
  let made: Made;
  try {
    made = await make(model, { ...request, references }, confined(model.provider, upstream));
  } catch (thrown) {
    const error = upstream.failure(thrown) as ModelError;
    const fault = { reason: error.reason, error: error.message, httpStatus: error.status };
    if (!wasTurnedDown(error) && !neverConnected(thrown)) {
      return close({ ...fault, ...billFor(config, model, item) }, () => [endItem(sql, item, "unknown", error.message)]);
    }
    const waitMs = error.retryAfterMs ?? config.limits.modelRetryDelay * 4 ** item.attempts;
    const passing = ["rate_limit", "overloaded"].includes(error.reason) && waitMs <= maxWaitMs;
    return close(fault, () => [
      passing && item.attempts + 1 < maxAttempts
        ? sql`update media_items set error = ${error.message}, due_at = ${later(sql, waitMs)},
            status = case when stopped then 'cancelled' else 'queued' end where ${isClaimed(sql, item)}`
        : endItem(sql, item, "failed", error.message),
    ]);
  }

  if (!("operation" in made)) return close(billFor(config, model, item, made), () => finishItem(sql, item, made));
  return record(sql, item, () => [
    sql`update media_items set operation = ${made.operation}, status = 'running', error = null,
      due_at = ${later(sql, config.media.pollEvery)} where ${isClaimed(sql, item)}`,
  ]);
}
