import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { termsOf } from "../../infra/search/terms.ts";
import { removeItems, shelfOf } from "../../infra/stores/context-items.ts";
import { lockPlace, type Owner, placeOf } from "../../infra/stores/learnings.ts";
import type { Claim } from "../../schema/learning.ts";
import { dropEntities } from "./publish.ts";

const wordsOf = (text: string) => new Set(termsOf(text.replace(/\buser\b/gi, "")).words);

export function restates(note: string, text: string): boolean {
  const words = wordsOf(text);
  return wordsOf(note).intersection(words).size > words.size / 2;
}

/**
 * Bars turns as evidence, and takes them out of the search of history and out of summaries, in forks too. Of the
 * memory items that they or a compaction gave rise to, those go that restate one of the texts.
 */
async function forgetTurns(sql: Sql, { userId, roomId }: Owner, turnIds: string[], texts: string[]): Promise<void> {
  if (turnIds.length === 0) return;
  await sql`insert into forgotten_turns select unnest(${turnIds}::uuid[]), ${userId} on conflict do nothing`;
  const said = await sql<{ id: string; sessionId: string }[]>`
    select id, session_id from messages where turn_id = any (${turnIds}::uuid[]) and session_id in (
      select id from sessions where user_id = coalesce((select user_id from sessions where id = ${roomId ?? null}), ${userId}))`;
  const messageIds = said.map(({ id }) => id);
  // This waits for an indexer that is writing them now.
  await sql`delete from history_queue where message_id = any (${messageIds}::uuid[])`;
  const sessionIds = said.map(({ sessionId }) => sessionId);
  await sql`update upkeep set summary = null where id = any (${sessionIds}::uuid[])`;
  await sql`delete from context_items where source = 'history' and message_id = any (${messageIds}::uuid[])`;
  const notes = await sql<{ id: string; text: string }[]>`
    select id, text from context_items
    where source = 'memory' and shelf = ${shelfOf({ userId, roomId }, "memory")} and (metadata ->> 'turnId' = any (${turnIds}::text[])
      or session_id = any (${sessionIds}::uuid[]) and message_id is not null)`;
  const stale = notes.filter((note) => texts.some((text) => restates(note.text, text)));
  // A session's summary has the session's id.
  await removeItems(sql, [...sessionIds, ...stale.map(({ id }) => id)]);
}

/**
 * Deletes the place's items that meet the condition, and those that rest on the same words, such as the claim beside
 * a fact. What they had superseded stays superseded. `alsoTurns` are forgotten with their evidence. Gives their number.
 */
export const forget = (db: Db, owner: Owner, condition: Query, alsoTurns: string[] = []): Promise<number> =>
  transaction(db, async ({ sql }) => {
    await lockPlace(sql, owner);
    const gone = await sql<{ id: string; text: string; claim: Claim | null; turnIds: string[] }[]>`
      with chosen as (select id from learnings where place = ${placeOf(owner)} and ${condition})
      delete from learnings l where place = ${placeOf(owner)} and id = any (array(
        select id from chosen
        union select b.learning_id from evidence a join evidence b using (turn_id, message_id)
        where a.learning_id in (select id from chosen)
          and (strpos(lower(a.quote), lower(b.quote)) > 0 or strpos(lower(b.quote), lower(a.quote)) > 0)))
      returning id, text, claim, array(select turn_id from evidence where learning_id = l.id) as turn_ids`;
    await removeItems(
      sql,
      gone.map(({ id }) => id),
    );
    for (const { claim } of gone) if (claim) await dropEntities(sql, owner, claim);
    const turnIds = [...gone.flatMap((item) => item.turnIds), ...alsoTurns];
    await forgetTurns(
      sql,
      owner,
      turnIds,
      gone.map(({ text }) => text),
    );
    return gone.length;
  });

/** Notes stay in the ledger for a week after they expire. */
export const deleteOldNotes = (sql: Sql): Query => sql`
  with gone as (delete from learnings where kind = 'note' and expires_at < now() - interval '7 days' returning id)
  delete from context_items where id in (select id from gone)`;
