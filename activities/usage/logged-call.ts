import { randomUUID } from "node:crypto";
import type { Sql } from "../../infra/postgres/connect.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import {
  closeRequest,
  openSideRequest,
  type Requester,
  type RequestResult,
  unpaid,
} from "../../infra/stores/model-requests.ts";
import { ModelError } from "../providers/failure.ts";
import { Upstream } from "../providers/upstream.ts";

interface Terms {
  requester: Requester;
  model: string;
  totalMs: number;
  signal: AbortSignal;
}

/** One attempt at a call that does not stream, with its row in the request log. Throws a ModelError, or the signal's reason. */
export async function loggedCall<Answer>(
  sql: Sql,
  { requester, model, totalMs, signal }: Terms,
  send: (upstream: Upstream) => Promise<Answer>,
  billOf: (answer: Answer) => Partial<RequestResult>,
): Promise<Answer> {
  const id = randomUUID();
  await openSideRequest(sql, requester, { id, model, deadlineMs: totalMs });
  using upstream = new Upstream(signal, { totalMs });
  const start = performance.now();
  function record(outcome: Partial<RequestResult>) {
    const result = { model, fallback: false, durationMs: Math.round(performance.now() - start), ...unpaid, ...outcome };
    return patiently(() => closeRequest(sql, id, result, { addToTurn: false }), signal);
  }

  const answer = await send(upstream).catch(async (thrown) => {
    const error = upstream.failure(thrown);
    await record(
      error instanceof ModelError
        ? { reason: error.reason, error: error.message, httpStatus: error.status }
        : { reason: "interrupted" },
    );
    throw error;
  });
  await record(billOf(answer));
  return answer;
}
