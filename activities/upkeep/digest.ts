import type { z } from "zod";
import type { Backend } from "../../infra/backend.ts";
import type { Sql } from "../../infra/postgres/connect.ts";
import { transaction } from "../../infra/postgres/db.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { putItems } from "../../infra/stores/context-items.ts";
import { lockPlace } from "../../infra/stores/learnings.ts";
import { firstWords } from "../../infra/stores/titles.ts";
import { redact } from "../learning/judge.ts";
import { propose } from "../learning/record.ts";
import { witnessOf } from "../learning/witness.ts";
import { ModelError } from "../providers/failure.ts";
import { askJson } from "./ask-json.ts";
import { digest, digestPrompt, proposalsOf } from "./digest-format.ts";
import type { Batch, UpkeepRow } from "./gather.ts";
import { knownAbout } from "./known.ts";

/** Fails if another attempt got there first, or if the summary that the model read has been forgotten since. */
async function moveOn(sql: Sql, row: UpkeepRow, { last }: Batch): Promise<boolean> {
  const { count } = await sql`
    update upkeep set through = ${last.endedAt}::text::timestamptz, failures = 0
    where id = ${row.sessionId} and through::text = ${row.through} and summary is not distinct from ${row.summary}`;
  return count > 0;
}

async function saveSummary(sql: Sql, row: UpkeepRow, batch: Batch, answer: z.output<typeof digest>): Promise<void> {
  const { sessionId, userId, roomId } = row;
  const title = row.titled ? "" : firstWords(redact(answer.title));
  const text = redact(answer.summary);
  await sql`update upkeep set summary = ${text}, titled = titled or ${title !== ""} where id = ${sessionId}`;
  if (title) await sql`update sessions set auto_title = ${title} where id = ${sessionId}`;
  // It goes with the session because it names one of its messages.
  const item = { id: sessionId, userId, roomId, messageId: batch.messages.at(-1)!.id, text };
  await putItems(sql, [
    { ...item, source: "history", metadata: { sessionId, messageId: item.messageId, summary: true } },
  ]);
}

/** No repeat would change this, and the turn would hold up all later ones. */
const isHopeless = (error: unknown, { turnCount }: Batch) =>
  turnCount === 1 &&
  error instanceof ModelError &&
  ["content_policy_blocked", "context_overflow"].includes(error.reason);

/** One call to the background model, and one transaction that stores what it gave. A throw leaves the turns waiting. */
export async function digestBatch(backend: Backend, row: UpkeepRow, batch: Batch): Promise<unknown> {
  const { db, config } = backend;
  const { sessionId, roomId, summary } = row;
  const witness = witnessOf(batch.messages);
  if (witness.said.length === 0) return moveOn(db.sql, row, batch);
  const { userId, turnId } = witness.said.at(-1)!;
  const query = batch.transcript
    .filter(({ from }) => from !== "assistant")
    .map(({ text }) => text)
    .join("\n");
  const known = await knownAbout(backend, row, query, batch.maxChars * 0.2);
  const facts = known.filter(({ source }) => source === "learning");
  const data = {
    today: witness.said.at(-1)!.at.toISOString().slice(0, 10),
    summary,
    knownFacts: facts.map(({ text }, index) => ({ number: index + 1, text })),
    knownClaims: known.filter((each) => !facts.includes(each)).map(({ text }) => text),
    messages: batch.transcript,
  };
  const question = { purpose: "upkeep", userId, sessionId, model: batch.model, system: digestPrompt, data };
  const answer = await askJson(backend, question, digest).catch((error) => {
    if (!isHopeless(error, batch)) throw error;
  });
  if (!answer) return moveOn(db.sql, row, batch);

  return patiently(() =>
    transaction(db, async ({ sql }) => {
      await lockPlace(sql, row);
      // Before the row of upkeep, as at a turn's end.
      await sql`select from sessions where id = ${sessionId} for no key update`;
      const turnIds = batch.messages.map((message) => message.turnId);
      const forgotten = await sql`select from forgotten_turns where turn_id = any (${turnIds}::uuid[])`;
      if (forgotten.length > 0 || !(await moveOn(sql, row, batch))) return;
      for (const proposal of proposalsOf(
        answer,
        facts.map(({ id }) => id),
      )) {
        await propose(sql, config.current, { ...witness, userId, roomId, sessionId, turnId }, proposal);
      }
      await saveSummary(sql, row, batch, answer);
    }),
  );
}
