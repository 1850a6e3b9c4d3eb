import type { Sql } from "../../infra/postgres/connect.ts";
import { putItems, removeItems } from "../../infra/stores/context-items.ts";
import { learnings, type Owner, placeOf } from "../../infra/stores/learnings.ts";
import type { Claim } from "../../schema/learning.ts";
import { folded } from "./judge.ts";

const namedBy = ({ subject, subjectType, object, objectType }: Claim) => [
  { name: subject, type: subjectType },
  ...(objectType ? [{ name: object, type: objectType }] : []),
];

async function addEntities(sql: Sql, { userId, roomId }: Owner, claim: Claim): Promise<void> {
  for (const { name, type } of namedBy(claim)) {
    const [entity] = await sql<{ id: string; userId: string; name: string; type: string | null }[]>`
      insert into entities ${sql({ userId, roomId, key: folded(name), name, type })}
      on conflict (place, key) do update set type = coalesce(entities.type, excluded.type) returning *`;
    const text = entity!.type ? `${entity!.name} (${entity!.type})` : entity!.name;
    await putItems(sql, [{ id: entity!.id, userId: entity!.userId, roomId, source: "knowledge_entity", text }]);
  }
}

/** Removes those of the claim's entities that no accepted claim names any more. */
export async function dropEntities(sql: Sql, owner: Owner, claim: Claim): Promise<void> {
  const keys = namedBy(claim).map(({ name }) => folded(name));
  await sql`
    with gone as (
      delete from entities e where place = ${placeOf(owner)} and key = any (${keys}::text[]) and not exists (
        select from learnings where place = e.place and (subject_key = e.key or object_key = e.key)
          and status in ('active', 'superseded'))
      returning id
    ) delete from context_items where id in (select id from gone)`;
}

/** Brings the search store and the entities into line with these rows of the ledger. */
export async function publish(sql: Sql, ids: string[]): Promise<void> {
  for (const item of await learnings(sql, sql`id = any (${ids}::uuid[])`)) {
    const { id, userId, roomId, sessionId, kind, claim, status, text, validFrom, validTo } = item;
    const source = claim ? "knowledge_claim" : "learning";
    const shown = kind === "procedure" ? `A hint on how to work: ${text}` : text;
    const stored = { id, userId, roomId, sessionId, text: shown, occurredAt: validFrom, expiresAt: validTo };
    await (status === "active"
      ? putItems(sql, [{ ...stored, source, metadata: { kind, ...claim } }])
      : removeItems(sql, [id]));
    if (claim) await (status === "rejected" ? dropEntities : addEntities)(sql, item, claim);
  }
}
