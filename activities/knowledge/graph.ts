import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { learnings, type Owner, placeOf, unexpired } from "../../infra/stores/learnings.ts";
import { one, paged } from "../../infra/stores/scope.ts";
import type { Page, PageQuery } from "../../schema/common.ts";
import type { Entity, Learning, Neighbourhood } from "../../schema/learning.ts";
import { found } from "../../schema/refusal.ts";
import { folded } from "../learning/judge.ts";
import { predicateKey } from "../learning/record.ts";

const maxClaims = 200;

export const entities = (sql: Sql, condition: Query): Query<Entity> =>
  sql`select ordinal, id, room_id, name, type, created_at from entities where ${condition}`;

export async function getEntity(sql: Sql, userId: string, id: string): Promise<Entity> {
  const inSight = sql`case when room_id is null then user_id = ${userId} else sees_session(${userId}, room_id) end`;
  return found(await one<Entity>(entities(sql, sql`id = ${id} and ${inSight}`)), "entity", id);
}

export function listEntities(sql: Sql, owner: Owner, query: PageQuery & { name?: string }): Promise<Page<Entity>> {
  const named = query.name ? sql`and key = ${folded(query.name)}` : sql``;
  return paged(sql, entities(sql, sql`place = ${placeOf(owner)} ${named}`), query);
}

/** A condition on the ledger: the claims with one of these entities at either end. */
export function naming(sql: Sql, names: string[]): Query {
  const keys = names.map(folded);
  return sql`(subject_key = any (${keys}::text[]) or object_key = any (${keys}::text[]))`;
}

const holding = (sql: Sql, at?: Date) =>
  at
    ? sql`status in ('active', 'superseded') and valid_from <= ${at} and least(expires_at, superseded_at, 'infinity') > ${at}`
    : sql`status = 'active' and ${unexpired(sql)}`;

interface ClaimFilter extends PageQuery {
  entity?: string;
  predicate?: string;
  at?: Date;
}

/** The claims that hold now, or that held at a time. */
export function listClaims(sql: Sql, owner: Owner, query: ClaimFilter): Promise<Page<Learning>> {
  const { entity, predicate, at } = query;
  const condition = sql`place = ${placeOf(owner)} and kind = 'claim' and ${holding(sql, at)}
    ${entity ? sql`and ${naming(sql, [entity])}` : sql``}
    ${predicate ? sql`and predicate_key = ${predicateKey(predicate)}` : sql``}`;
  return paged(sql, learnings(sql, condition), query, "newest first");
}

/** Walks the claims that hold, in both directions, nearest first. */
export async function neighbours(sql: Sql, owner: Owner, name: string, depth: number): Promise<Neighbourhood> {
  const place = placeOf(owner);
  const distances = new Map([[folded(name), 0]]);
  const claims: Learning[] = [];
  let truncated = false;
  for (let distance = 1; distance <= depth && !truncated; distance++) {
    const edge = [...distances].filter(([, each]) => each === distance - 1).map(([key]) => key);
    const unseen = sql`id <> all (${claims.map(({ id }) => id)}::uuid[])`;
    const rows = learnings(sql, sql`place = ${place} and ${naming(sql, edge)} and ${holding(sql)} and ${unseen}`);
    const { items, nextCursor } = await paged<Learning>(
      sql,
      rows,
      { limit: maxClaims - claims.length || 1 },
      "newest first",
    );
    truncated = nextCursor !== null || claims.length + items.length > maxClaims;
    claims.push(...items);
    for (const { subject, object, objectType } of items.map(({ claim }) => claim!)) {
      const keys = (objectType ? [subject, object] : [subject]).map(folded);
      for (const key of keys) if (!distances.has(key)) distances.set(key, distance);
    }
  }
  const reached = entities(sql, sql`place = ${place} and key = any (${[...distances.keys()]}::text[])`);
  const { items } = await paged<Entity>(sql, reached, { limit: distances.size });
  const placed = items.map((entity) => ({ ...entity, distance: distances.get(folded(entity.name))! }));
  return { entities: placed.toSorted((a, b) => a.distance - b.distance), claims, truncated };
}
