import type { Backend } from "../../infra/backend.ts";
import { openShelf } from "../../infra/search/open-shelf.ts";
import { fuse, rank } from "../../infra/search/rank.ts";
import type { Entry } from "../../infra/search/shelf.ts";
import { inSight, itemColumns, shelvesOf, type Viewer } from "../../infra/stores/context-items.ts";
import { type ContextHit, type ContextItem, type Source, source } from "../../schema/context.ts";
import { nearInMeaning } from "./embed.ts";
import { catchUp } from "./index-history.ts";
import { syncMemoryFiles } from "./memory-files.ts";

export interface Search {
  query: string;
  limit: number;
  /** All, unless given. */
  sources?: readonly Source[];
  /** Leaves out items that only stand beside a match. */
  direct?: boolean;
  /** Narrows what the viewer may see. */
  where?(this: void, entry: Entry): boolean;
}

const maxQueryChars = 4000;
/** Candidates beyond the limit, for fusion, and in place of the copies of a message that forks make. */
const spare = 40;

/** What a long message is about is mostly at its ends. */
const ends = (text: string) =>
  text.length > maxQueryChars ? `${text.slice(-maxQueryChars / 2)} ${text.slice(0, maxQueryChars / 2)}` : text;

/** The best items that the viewer may see. The index only proposes them, and Postgres has the last word. */
export async function searchItems(
  backend: Pick<Backend, "db" | "config">,
  viewer: Viewer,
  { query: whole, limit, sources = source.options, direct, where }: Search,
): Promise<ContextHit[]> {
  const { db } = backend;
  const { sql } = db;
  const [query, names] = [ends(whole), shelvesOf(viewer, sources)];
  if (!query.trim()) return [];
  const [near, ...shelves] = await Promise.all([
    nearInMeaning(backend, viewer.userId, names, query),
    ...names.map((name) => openShelf(db, name)),
  ]);
  const now = Date.now();
  const admits = (entry: Entry | undefined) =>
    entry !== undefined &&
    sources.includes(entry.source) &&
    (entry.sessionId === null || entry.sessionId === viewer.sessionId) &&
    (entry.expiresAt === null || entry.expiresAt > now) &&
    (where?.(entry) ?? true);
  const byWords = rank(shelves, { query, limit: limit + spare, admits, direct });
  const byMeaning = near.filter((ordinal) => shelves.some((shelf) => admits(shelf.find(ordinal))));
  const ranked = (
    byMeaning.length > 0 ? fuse([byWords.map(({ ordinal }) => ordinal), byMeaning.slice(0, limit + spare)]) : byWords
  ).slice(0, sources.includes("history") ? limit + spare : limit);
  if (ranked.length === 0) return [];

  // "is true" keeps the planner to the index on ordinals.
  const rows = await sql<(ContextItem & { ordinal: number })[]>`
    select ordinal, ${itemColumns(sql)} from context_items
    where ordinal = any (${ranked.map(({ ordinal }) => ordinal)}::bigint[]) and (${inSight(sql, viewer, sources)}) is true`;
  const items = new Map(rows.map(({ ordinal, ...item }) => [ordinal, item]));
  const hits = ranked.flatMap(({ ordinal, score }) => (items.has(ordinal) ? { ...items.get(ordinal)!, score } : []));
  const copies = Map.groupBy(hits, (hit) =>
    hit.source === "history" ? `${hit.occurredAt.getTime()} ${hit.text}` : hit.id,
  );
  return Array.from(copies.values(), ([first]) => first!).slice(0, limit);
}

/** For a search that someone asked for: first indexes the newest messages and the files that have changed. */
export async function searchAfresh(backend: Backend, viewer: Viewer, search: Search): Promise<ContextHit[]> {
  const { userId, workspaceId: id, workspaceFolder: folder = null } = viewer;
  const { sources = source.options } = search;
  await Promise.all([
    sources.includes("history") && catchUp(backend.db, userId),
    sources.includes("memory") && id && syncMemoryFiles(backend, { id, folder }),
  ]);
  return searchItems(backend, viewer, search);
}
