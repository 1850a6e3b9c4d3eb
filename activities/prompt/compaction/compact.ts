import type { Backend } from "../../../infra/backend.ts";
import { changeSession, type Db, transaction } from "../../../infra/postgres/db.ts";
import { patiently } from "../../../infra/postgres/errors.ts";
import { derivedId, type Place, putItems } from "../../../infra/stores/context-items.ts";
import { historyAt } from "../../../infra/stores/history.ts";
import type { Requester } from "../../../infra/stores/model-requests.ts";
import { revise, setSummary } from "../../../infra/stores/prompts.ts";
import { type HistoryMessage, textOf } from "../../../schema/message.ts";
import { holdsSecret } from "../../learning/judge.ts";
import { ModelError } from "../../providers/failure.ts";
import { askModel } from "../../routing/ask-model.ts";
import { findModel } from "../../routing/models.ts";
import { budgetOf } from "../budget.ts";
import { aroundCut, firstUnsummarised } from "./plan.ts";
import { blanked, readSummary, summaryRequest } from "./summarise.ts";

type History = readonly HistoryMessage[];

export interface Compaction {
  by: Omit<Requester, "purpose"> & { sessionId: string };
  /** Who writes the summary, first choice first. */
  models: string[];
  /** The tokens that the conversation may take in the prompts that follow. */
  room: number;
  /** Whose memory gets the notes. Absent when the session keeps none. */
  notesFor?: Place;
  signal: AbortSignal;
}

const maxCalls = 8;
const maxTranscriptTokens = 150_000;

const revisionOf = ({ sql }: Db, sessionId: string) =>
  sql<{ revision: number }[]>`select revision from sessions where id = ${sessionId}`;

/** The revision is read first: whatever is forgotten later changes it. */
async function readAfresh(db: Db, sessionId: string, headId: string) {
  const [session] = await revisionOf(db, sessionId);
  const history = await historyAt(db.sql, headId);
  const turnIds = [...new Set(history.flatMap(({ turnId }) => turnId ?? []))];
  const forgotten = await db.sql<{ turnId: string | null }[]>`
    select turn_id from forgotten_turns where turn_id = any (${turnIds}::uuid[])`;
  return { revision: session?.revision, history, forgotten: new Set(forgotten.map(({ turnId }) => turnId)) };
}
type Reading = Awaited<ReturnType<typeof readAfresh>>;

/** Summarises the oldest messages before `cut` that one call can take, and commits that unless the reading is stale. */
async function summariseSome(backend: Backend, reading: Reading, cut: number, model: string, job: Compaction) {
  const { history, revision, forgotten } = reading;
  const { db, config } = backend;
  const { by, signal, notesFor } = job;
  const from = firstUnsummarised(history);
  const messages = history.slice(from, cut).map((each) => (forgotten.has(each.turnId) ? blanked(each) : each));
  const writer = findModel(config.current, model);
  const budget = Math.min((writer && budgetOf(writer).budget) ?? job.room, maxTranscriptTokens);
  const summaryTokens = Math.round(Math.min(Math.max(job.room / 5, 200), budget / 3, 4000));
  const earlier = history[0]!.isSummary ? textOf(history[0]!.parts) : "";
  const mayCut = (index: number) => messages[index]!.role !== "tool";
  const { request, count } = summaryRequest({ earlier, messages, mayCut }, { budget, summaryTokens });

  const answer = await askModel(backend, { ...by, purpose: "compaction", model, request, signal });
  const { notes, ...read } = readSummary(answer.text, summaryTokens);
  // A note that is only in memory leaves the prompt when it is forgotten.
  const text = (notesFor && read.withoutNotes) || read.text;
  if (!text) throw new ModelError("server_error", "The summary was empty.");

  const messageId = messages[count - 1]!.id;
  const { sessionId } = by;
  // A tool's output may have shaped a note, so no other session sees it.
  const items = notes
    .filter((note) => notesFor && !holdsSecret(note))
    .map((note) => ({
      ...notesFor!,
      id: derivedId(messageId, note),
      source: "memory" as const,
      text: note,
      sessionId,
      messageId,
      metadata: { from: "compaction" },
    }));
  const around = aroundCut(history, from + count);
  // What a later call will summarise stays whole until then.
  const summary = { ...around, text, pruned: from + count === cut ? around.pruned : [] };
  await patiently(() =>
    transaction(db, async (tx) => {
      const { sql } = tx;
      const [[session]] = await changeSession(tx, by, [revisionOf(tx, sessionId)]);
      if (session?.revision !== revision) return;
      await sql.batch([putItems(sql, items), setSummary(sql, messageId, summary), revise(sql, sessionId)]);
    }),
  );
}

/**
 * Summarises the messages before `cut`, and gives the history as it then is. A summary depends only on the messages
 * before it, so this needs no claim on the session. Where every model fails, what was not summarised is as it was.
 */
export async function compact(backend: Backend, given: History, cut: number, job: Compaction) {
  const models = [...new Set(job.models)];
  const kept = given[cut]!;
  const read = () => patiently(() => readAfresh(backend.db, job.by.sessionId, given.at(-1)!.id), job.signal);
  let reading = await read();
  let history = given;
  let failure: ModelError | undefined;
  for (let calls = 0; calls < maxCalls && models.length > 0; calls++) {
    cut = reading.history.findIndex(({ id, isSummary }) => id === kept.id && !isSummary);
    if (cut <= firstUnsummarised(reading.history)) return { history: reading.history };
    try {
      await summariseSome(backend, reading, cut, models[0]!, job);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      models.shift();
      if (models.length === 0) failure = error;
      continue;
    }
    reading = await read();
    history = reading.history;
  }
  return { history, failure };
}
