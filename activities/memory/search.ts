import type { Backend } from "../../infra/backend.ts";
import { openShelf } from "../../infra/search/open-shelf.ts";
import { fuse, rank } from "../../infra/search/rank.ts";
import type { Entry, Shelf } from "../../infra/search/shelf.ts";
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

type Host = Pick<Backend, "db" | "config">;

/** The ranking by words, fused with `near`, the ordinals that are nearest in meaning. */
function candidates(shelves: Shelf[], near: number[], viewer: Viewer, sources: readonly Source[], search: Search) {
  const { query, limit, direct, where } = search;
  const now = Date.now();
  const admits = (entry: Entry | undefined) =>
    entry !== undefined &&
    sources.includes(entry.source) &&
    (entry.sessionId === null || entry.sessionId === viewer.sessionId) &&
    (entry.expiresAt === null || entry.expiresAt > now) &&
    (where?.(entry) ?? true);
  const byWords = rank(shelves, { query, limit: limit + spare, admits, direct });
  const byMeaning = near.filter((ordinal) => shelves.some((shelf) => admits(shelf.find(ordinal))));
  return (
    byMeaning.length > 0 ? fuse([byWords.map(({ ordinal }) => ordinal), byMeaning.slice(0, limit + spare)]) : byWords
  ).slice(0, sources.includes("history") ? limit + spare : limit);
}

function withoutCopies(hits: ContextHit[]): ContextHit[] {
  const copies = Map.groupBy(hits, (hit) =>
    hit.source === "history" ? `${hit.occurredAt.getTime()} ${hit.text}` : hit.id,
  );
  return Array.from(copies.values(), ([first]) => first!);
}

/**
 * For each group of sources, the best items that the viewer may see, in as many round trips as one search takes. The
 * index only proposes them, and Postgres has the last word.
 */
export async function searchGroups(
  backend: Host,
  viewer: Viewer,
  search: Omit<Search, "sources">,
  groups: (readonly Source[])[],
): Promise<ContextHit[][]> {
  const { db } = backend;
  const { sql } = db;
  const [query, names] = [ends(search.query), shelvesOf(viewer, groups.flat())];
  if (!query.trim()) return groups.map(() => []);
  const [near, ...shelves] = await Promise.all([
    nearInMeaning(backend, viewer.userId, names, query),
    ...names.map((name) => openShelf(db, name)),
  ]);
  const rankings = groups.map((sources) => {
    const own = shelvesOf(viewer, sources).map((name) => shelves[names.indexOf(name)]!);
    return candidates(own, near, viewer, sources, { ...search, query });
  });
  const ordinals = rankings.flat().map(({ ordinal }) => ordinal);
  if (ordinals.length === 0) return groups.map(() => []);

  // "is true" keeps the planner to the index on ordinals.
  const rows = await sql<(ContextItem & { ordinal: number })[]>`
    select ordinal, ${itemColumns(sql)} from context_items
    where ordinal = any (${ordinals}::bigint[]) and (${inSight(sql, viewer, groups.flat())}) is true`;
  const items = new Map(rows.map(({ ordinal, ...item }) => [ordinal, item]));
  return rankings.map((ranked) => {
    const hits = ranked.flatMap(({ ordinal, score }) => (items.has(ordinal) ? { ...items.get(ordinal)!, score } : []));
    return withoutCopies(hits).slice(0, search.limit);
  });
}

export const searchItems = async (backend: Host, viewer: Viewer, search: Search): Promise<ContextHit[]> =>
  (await searchGroups(backend, viewer, search, [search.sources ?? source.options]))[0]!;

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
