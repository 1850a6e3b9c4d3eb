// The changes of status. Each expects a transaction that holds the place's lock.
import type { Sql } from "../../infra/postgres/connect.ts";
import { audit, type Decision, unexpired } from "../../infra/stores/learnings.ts";
import { publish } from "./publish.ts";

type Ids = { id: string }[];

/** The accepted claims that say something else of the same subject and predicate, where only one can hold. */
const rivals = (sql: Sql, id: string) => sql`
  select other.* from learnings c join learnings other using (place, subject_key, predicate_key)
  where c.id = ${id} and other.id <> c.id and other.status in ('active', 'superseded')
    and c.claim ->> 'many' = 'false' and other.claim ->> 'many' = 'false'`;

/** Puts an item in its place in time: it supersedes what came before, and a claim from later supersedes it. */
async function supersede(sql: Sql, id: string): Promise<Ids> {
  const earlier = await sql<Ids>`
    update learnings l set status = 'superseded', superseded_by = c.id, superseded_at = c.valid_from, updated_at = now()
    from (select * from learnings where id = ${id} and ${unexpired(sql)}) c
    where l.id = any (array(select id from (${rivals(sql, id)}) rival) || c.replaces) and case
      when l.id = c.replaces then l.status = 'active'
      else (l.valid_from, l.ordinal) < (c.valid_from, c.ordinal) and coalesce(l.superseded_at, 'infinity') >= c.valid_from
        and not exists (select from learnings s where s.id = l.superseded_by and s.valid_from = c.valid_from and s.ordinal < c.ordinal)
      end
    returning l.id`;
  const itself = await sql<Ids>`
    update learnings c set status = 'superseded', superseded_by = later.id, superseded_at = later.valid_from
    from (
      select rival.id, rival.valid_from from (${rivals(sql, id)}) rival
      where (valid_from, ordinal) > (select valid_from, ordinal from learnings where id = ${id}) and ${unexpired(sql)}
      order by valid_from, ordinal limit 1
    ) later
    where c.id = ${id} returning c.id`;
  return [...earlier, ...itself];
}

export async function activate(sql: Sql, id: string, by: Decision = {}): Promise<void> {
  await sql`
    update learnings set status = 'active', reason = null, superseded_by = null, superseded_at = null,
      decided_by = coalesce(${by.userId ?? null}, decided_by), updated_at = now()
    where id = ${id}`;
  await audit(sql, id, "activated", by);
  const superseded = (await supersede(sql, id)).map((each) => each.id);
  for (const each of superseded) await audit(sql, each, "superseded");
  await publish(sql, [id, ...superseded]);
}

/** What the item had superseded holds again. */
export async function reject(sql: Sql, id: string, by: Decision): Promise<void> {
  await sql`
    update learnings set status = 'rejected', reason = ${by.reason ?? null}, decided_by = ${by.userId ?? null},
      superseded_by = null, superseded_at = null, updated_at = now()
    where id = ${id}`;
  await audit(sql, id, "rejected", by);
  await publish(sql, [id]);
  for (const earlier of await sql<Ids>`select id from learnings where superseded_by = ${id}`) {
    await activate(sql, earlier.id, { reason: "What superseded it was rejected." });
  }
}
