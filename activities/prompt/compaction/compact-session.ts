import type { Backend } from "../../../infra/backend.ts";
import { historyAt } from "../../../infra/stores/history.ts";
import { requireSession } from "../../../infra/stores/scope.ts";
import { refuseSuspended } from "../../../infra/stores/suspensions.ts";
import { Refusal } from "../../../schema/refusal.ts";
import { backgroundModel, chooseModel, findAgent, findModel } from "../../routing/models.ts";
import { budgetOf } from "../budget.ts";
import { compact } from "./compact.ts";
import { findCut, firstUnsummarised } from "./plan.ts";

interface Row {
  agent: string;
  sessionModel: string | null;
  headId: string | null;
  roomId: string | null;
  memory: boolean;
}

const usualRoom = 100_000;

/** Summarises all but the latest turn or, in a turn of several steps, all but its input and its last step. */
export async function compactSession(backend: Backend, by: { userId: string; sessionId: string }, signal: AbortSignal) {
  const { sql } = backend.db;
  const config = backend.config.current;
  const [, , , [row]] = await sql.batch([
    refuseSuspended(sql, by.userId),
    requireSession(sql, by, by.sessionId),
    sql`select refuse_task_session(${by.sessionId})`,
    sql<
      Row[]
    >`select agent, model as session_model, head_id, memory, case when specialists is not null then id end as room_id
      from sessions where id = ${by.sessionId}`,
  ]);
  const session = { ...row!, model: null };
  const before = await historyAt(sql, session.headId);
  const cut = before.length > 0 ? findCut(before, 0) : 0;
  if (cut <= firstUnsummarised(before)) return { compacted: false };

  const model = chooseModel(config, session);
  const answering = findModel(config, model);
  const remembers = session.memory && findAgent(config, session.agent)?.recall !== false;
  const { failure } = await compact(backend, before, cut, {
    by,
    models: [backgroundModel(config, session), model],
    room: ((answering && budgetOf(answering).budget) ?? usualRoom) / 2,
    notesFor: remembers ? { userId: by.userId, roomId: session.roomId } : undefined,
    signal,
  }).catch((error: unknown) => {
    throw signal.aborted ? new Refusal(503, "unavailable", "The call was interrupted. Try again.") : error;
  });
  if (!failure) return { compacted: true };
  throw new Refusal(
    502,
    failure.reason,
    `There is no summary: ${failure.reason.replaceAll("_", " ")}. Nothing is lost.`,
  );
}
