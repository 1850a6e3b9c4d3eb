import type { Backend } from "../../infra/backend.ts";
import type { Sql } from "../../infra/postgres/connect.ts";
import { transaction } from "../../infra/postgres/db.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { putItems } from "../../infra/stores/context-items.ts";
import { lockPlace } from "../../infra/stores/learnings.ts";
import { firstWords } from "../../infra/stores/titles.ts";
import { redact } from "../learning/judge.ts";
import { propose } from "../learning/record.ts";
import { secretsOf, witnessOf } from "../learning/witness.ts";
import { ModelError } from "../providers/failure.ts";
import { askJson } from "./ask-json.ts";
import { type Digest, digest, digestPrompt, proposalsOf } from "./digest-format.ts";
import type { Batch, UpkeepRow } from "./gather.ts";
import { knownAbout } from "./known.ts";

/** Matches nothing if another attempt got there first, or if the summary that was read has been forgotten since. */
const asRead = (sql: Sql, { sessionId, through, summary }: UpkeepRow) =>
  sql`id = ${sessionId} and through::text = ${through} and summary is not distinct from ${summary}`;

const moveOn = (sql: Sql, row: UpkeepRow, { last }: Batch, changes: Partial<UpkeepRow> = {}) => sql`
  update upkeep set through = ${last.endedAt}::text::timestamptz, ${sql({ ...changes, failures: 0 })}
  where ${asRead(sql, row)}`;

/** It goes last, because a turn waits for the rows that it locks. */
async function saveSummary(sql: Sql, row: UpkeepRow, batch: Batch, { title, summary }: Digest): Promise<void> {
  const secrets = secretsOf(batch.messages);
  const { sessionId, userId, roomId } = row;
  const [text, heading] = [redact(summary, secrets), row.titled ? "" : firstWords(redact(title, secrets))];
  // It goes with the session because it names one of its messages.
  const messageId = batch.messages.at(-1)!.id;
  const metadata = { sessionId, messageId, summary: true };
  await putItems(sql, [{ id: sessionId, source: "history", userId, roomId, messageId, text, metadata }]);
  await Promise.all([
    sql`update sessions set auto_title = ${heading} where id = ${sessionId} and ${heading !== ""}::boolean`,
    moveOn(sql, row, batch, { summary: text, titled: row.titled || heading !== "" }),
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
      const turnIds = batch.messages.map((message) => message.turnId);
      const forgotten = await sql`select from forgotten_turns where turn_id = any (${turnIds}::uuid[])`;
      if (forgotten.length > 0 || (await sql`select from upkeep where ${asRead(sql, row)}`).length === 0) return;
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
