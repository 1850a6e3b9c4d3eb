import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { removeItems } from "../../infra/stores/context-items.ts";
import { lockPlace, type Owner, placeOf } from "../../infra/stores/learnings.ts";
import type { Claim } from "../../schema/learning.ts";
import { forgetDerived } from "./forget-derived.ts";
import { dropEntities } from "./publish.ts";

interface Item {
  id: string;
  text: string;
}

interface Also {
  turnIds?: string[];
  /** A memory item, and the session whose compaction wrote it. */
  memory?: Item & { sessionId: string | null };
}

/** The messages of the turns, in forks too. */
const messagesOf = (sql: Sql, { userId, roomId }: Owner, turnIds: string[]) => sql<{ id: string; sessionId: string }[]>`
  select id, session_id from messages where turn_id = any (${turnIds}::uuid[]) and session_id in (
    select id from sessions where user_id = coalesce((select user_id from sessions where id = ${roomId ?? null}), ${userId}))`;

/** Locks the given sessions and those that recalled the items, in the order that a turn does, and gives them. */
const lockSessions = (sql: Sql, given: string[], itemIds: string[]) => sql<{ id: string }[]>`
  select id from sessions where id = any (${given}::uuid[] || array(
    select session_id from messages where recalled_ids(notes) && ${itemIds}::text[]))
  order by parent_id nulls first, id for no key update`;

/**
 * Deletes the place's items that meet the condition, and those that rest on the same words, such as the claim beside
 * a fact, and gives their number. What they had superseded stays superseded. Their turns are barred as evidence, and
 * leave the search of history.
 */
export const forget = (db: Db, owner: Owner, condition: Query, also: Also = {}): Promise<number> =>
  transaction(db, async ({ sql }) => {
    await lockPlace(sql, owner);
    const gone = await sql<(Item & { claim: Claim | null; turnIds: string[] })[]>`
      with chosen as (select id from learnings where place = ${placeOf(owner)} and ${condition})
      select id, text, claim, array(select turn_id from evidence where learning_id = l.id) as turn_ids
      from learnings l where place = ${placeOf(owner)} and id = any (array(
        select id from chosen
        union select b.learning_id from evidence a join evidence b using (turn_id, message_id)
        where a.learning_id in (select id from chosen)
          and (strpos(lower(a.quote), lower(b.quote)) > 0 or strpos(lower(b.quote), lower(a.quote)) > 0)))`;
    const items: Item[] = [...gone, ...(also.memory ? [also.memory] : [])];
    const ids = items.map(({ id }) => id);
    const turnIds = [...gone.flatMap((item) => item.turnIds), ...(also.turnIds ?? [])];
    const said = turnIds.length > 0 ? await messagesOf(sql, owner, turnIds) : [];
    const saidIn = [...said, also.memory].flatMap((each) => each?.sessionId ?? []);
    const sessionIds = (await lockSessions(sql, saidIn, ids)).map(({ id }) => id);

    await sql`delete from learnings where id = any (${ids}::uuid[])`;
    await removeItems(sql, ids);
    for (const { claim } of gone) if (claim) await dropEntities(sql, owner, claim);
    await sql`insert into forgotten_turns select unnest(${turnIds}::uuid[]), ${owner.userId} on conflict do nothing`;
    const messageIds = said.map(({ id }) => id);
    // This waits for an indexer that is writing them now.
    await sql`delete from history_queue where message_id = any (${messageIds}::uuid[])`;
    await sql`delete from context_items where source = 'history' and message_id = any (${messageIds}::uuid[])`;
    await forgetDerived(sql, owner, { texts: items.map(({ text }) => text), turnIds, sessionIds });
    return gone.length;
  });

/** Notes stay in the ledger for a week after they expire. */
export const deleteOldNotes = (sql: Sql): Query => sql`
  with gone as (delete from learnings where kind = 'note' and expires_at < now() - interval '7 days' returning id)
  delete from context_items where id = any (array(select id from gone))`;
