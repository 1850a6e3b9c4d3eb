import type { Backend } from "../../infra/backend.ts";
import { openShelf } from "../../infra/search/open-shelf.ts";
import { rank } from "../../infra/search/rank.ts";
import type { Entry } from "../../infra/search/shelf.ts";
import { inSight, itemColumns, shelvesOf, type Viewer } from "../../infra/stores/context-items.ts";
import { type ContextHit, type ContextItem, type Source, source } from "../../schema/context.ts";

export interface Search {
  query: string;
  limit: number;
  /** All, unless given. */
  sources?: readonly Source[];
  /** Narrows what the viewer may see. */
  where?(entry: Entry): boolean;
}

/** The best items that the viewer may see. The index only proposes them, and Postgres has the last word. */
export async function searchItems(
  { db }: Pick<Backend, "db" | "config">,
  viewer: Viewer,
  { query, limit, sources = source.options, where }: Search,
): Promise<ContextHit[]> {
  const { sql } = db;
  const shelves = await Promise.all(shelvesOf(viewer, sources).map((name) => openShelf(db, name)));
  const now = Date.now();
  const admits = (entry: Entry) =>
    sources.includes(entry.source) &&
    (entry.sessionId === null || entry.sessionId === viewer.sessionId) &&
    (entry.expiresAt === null || entry.expiresAt > now) &&
    (where?.(entry) ?? true);
  const ranked = rank(shelves, { query, limit, admits });
  if (ranked.length === 0) return [];
  const rows = await sql<(ContextItem & { ordinal: number })[]>`
    select ordinal, ${itemColumns(sql)} from context_items
    where ordinal = any (${ranked.map(({ ordinal }) => ordinal)}::bigint[]) and (${inSight(sql, viewer, sources)}) is true`;
  const items = new Map(rows.map(({ ordinal, ...item }) => [ordinal, item]));
  return ranked.flatMap(({ ordinal, score }) => (items.has(ordinal) ? { ...items.get(ordinal)!, score } : []));
}
