import { LRUCache } from "lru-cache";
import type { Db } from "../postgres/db.ts";
import { Shelf, type ShelfRow } from "./shelf.ts";

interface Held {
  shelf: Shelf;
  position: string[] | null;
}

const maxBytes = 128 * 1024 * 1024;

/** By database, for which its listener stands. */
const caches = new WeakMap<object, LRUCache<string, Held>>();

const newCache = () =>
  new LRUCache<string, Held>({
    maxSize: maxBytes,
    // A larger shelf is held alone.
    sizeCalculation: ({ shelf }) => Math.min(shelf.bytes + 1024, maxBytes),
    // Well within the time for which removals are kept.
    ttl: 3_600_000,
    ttlAutopurge: true,
  });

/** This process's index of a shelf, with every change that was committed before the call. */
export async function openShelf(db: Db, name: string): Promise<Shelf> {
  const { sql, wakeups } = db;
  const cache = caches.get(wakeups) ?? caches.set(wakeups, newCache()).get(wakeups)!;
  const found = cache.get(name);
  const known = found?.shelf.worn === false ? found : undefined;
  const [head, ...rows] = await sql<(ShelfRow & Pick<Held, "position">)[]>`
    select * from shelf_changes(${name}, ${known?.position ?? null}::text[]::xid8[])`;
  // Another call has moved it on meanwhile, and these rows may be older or newer than its.
  if (known && cache.peek(name) !== known) return rows.length > 0 ? openShelf(db, name) : known.shelf;
  const shelf = known?.shelf ?? new Shelf();
  for (const row of rows) shelf.apply(row);
  if (known && rows.length === 0) cache.set(name, Object.assign(known, { position: head!.position }));
  else cache.set(name, { shelf, position: head!.position });
  return shelf;
}
