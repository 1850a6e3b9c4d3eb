import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { removeItems } from "../../infra/stores/context-items.ts";
import { lockPlace, type Owner, placeOf } from "../../infra/stores/learnings.ts";
import type { Claim } from "../../schema/learning.ts";
import { dropEntities } from "./publish.ts";

/** Takes turns out of the search of history and out of summaries, in forks too, and bars them as evidence. */
async function forgetTurns(sql: Sql, { userId, roomId }: Owner, turnIds: string[]): Promise<void> {
  const messages = sql`select id, session_id from messages where turn_id = any (${turnIds}::uuid[]) and session_id in (
    select id from sessions where user_id = coalesce((select user_id from sessions where id = ${roomId ?? null}), ${userId}))`;
  await sql`insert into forgotten_turns select unnest(${turnIds}::uuid[]), ${userId} on conflict do nothing`;
  await sql`
    with said as (${messages}), emptied as (update upkeep set summary = null where id in (select session_id from said))
    delete from context_items
    where message_id = any (array(select id from said)) or id = any (array(select session_id from said))`;
}

/**
 * Deletes the place's items that meet the condition, and those that rest on the same words, such as the claim beside
 * a fact. What they had superseded stays superseded. Gives their number.
 */
export const forget = (db: Db, owner: Owner, condition: Query): Promise<number> =>
  transaction(db, async ({ sql }) => {
    await lockPlace(sql, owner);
    const gone = await sql<{ id: string; claim: Claim | null; turnIds: string[] }[]>`
      with chosen as (select id from learnings where place = ${placeOf(owner)} and ${condition})
      delete from learnings l where place = ${placeOf(owner)} and id = any (array(
        select id from chosen
        union select b.learning_id from evidence a join evidence b using (turn_id, message_id)
        where a.learning_id in (select id from chosen)
          and (strpos(lower(a.quote), lower(b.quote)) > 0 or strpos(lower(b.quote), lower(a.quote)) > 0)))
      returning id, claim, array(select turn_id from evidence where learning_id = l.id) as turn_ids`;
    await removeItems(
      sql,
      gone.map(({ id }) => id),
    );
    for (const { claim } of gone) if (claim) await dropEntities(sql, owner, claim);
    await forgetTurns(
      sql,
      owner,
      gone.flatMap(({ turnIds }) => turnIds),
    );
    return gone.length;
  });

/** Notes stay in the ledger for a week after they expire. */
export const deleteOldNotes = (sql: Sql): Query => sql`
  with gone as (delete from learnings where kind = 'note' and expires_at < now() - interval '7 days' returning id)
  delete from context_items where id in (select id from gone)`;
