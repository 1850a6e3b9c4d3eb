// Memory items that were stored by the API or a tool. Those that come from files change with their files.
import { randomUUID } from "node:crypto";
import type { Page, PageQuery } from "../../schema/common.ts";
import type { ContextItem } from "../../schema/context.ts";
import type { NewMemory } from "../../schema/memory.ts";
import { found } from "../../schema/refusal.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { type Db, transaction } from "../postgres/db.ts";
import { itemColumns, type NewItem, putItems, shelfOf, type Viewer } from "./context-items.ts";
import { ensureUser } from "./keys.ts";
import { one, paged } from "./scope.ts";

type Keeper = Pick<Viewer, "userId" | "roomId">;

/** Small enough that splitting them into terms does not hold up the event loop. */
const itemsPerQuery = 250;

const shelf = ({ userId, roomId }: Keeper) => shelfOf({ userId, roomId }, "memory");
const unexpired = (sql: Sql) => sql`source = 'memory' and active and (expires_at is null or expires_at > now())`;

/** As a condition: the items that a turn may change. */
export const keptBy = (sql: Sql, keeper: Keeper): Query => sql`shelf = ${shelf(keeper)}`;

/** As a condition: the items that a person may change, which are their own and their rooms'. */
export const openTo = (sql: Sql, userId: string): Query =>
  sql`(${keptBy(sql, { userId })} or room_id is not null and sees_session(${userId}, room_id))`;

export const addMemories = (db: Db, { userId, roomId }: Keeper, memories: (NewMemory & { id?: string })[]) =>
  transaction(db, async ({ sql }) => {
    await ensureUser(sql, userId);
    const items = memories.map(({ id = randomUUID(), ...memory }): NewItem => ({
      ...memory,
      id,
      source: "memory",
      userId,
      roomId,
      thread: memory.occurredAt && shelf({ userId, roomId }),
    }));
    for (let at = 0; at < items.length; at += itemsPerQuery) await putItems(sql, items.slice(at, at + itemsPerQuery));
    return items.map(({ id }) => ({ id }));
  });

export const listMemories = (sql: Sql, keeper: Keeper, query: PageQuery): Promise<Page<ContextItem>> =>
  paged(
    sql,
    sql`select ordinal, ${itemColumns(sql)} from context_items where ${keptBy(sql, keeper)} and ${unexpired(sql)}`,
    query,
    "newest first",
  );

const theOne = (sql: Sql, allowed: Query, id: string) => sql`id = ${id} and (${allowed} and ${unexpired(sql)}) is true`;

export const getMemory = async (sql: Sql, allowed: Query, id: string): Promise<ContextItem> =>
  found(
    await one<ContextItem>(sql`select ${itemColumns(sql)} from context_items where ${theOne(sql, allowed, id)}`),
    "memory",
    id,
  );

export const correctMemory = (db: Db, allowed: Query, id: string, change: Partial<NewMemory>): Promise<ContextItem> =>
  transaction(db, async ({ sql }) => {
    const [old] = await sql<NewItem[]>`
      select ${itemColumns(sql)}, user_id, room_id, session_id, thread from context_items
      where ${theOne(sql, allowed, id)} for no key update`;
    await putItems(sql, [{ ...found(old, "memory", id), ...change }]);
    return (await one<ContextItem>(sql`select ${itemColumns(sql)} from context_items where id = ${id}`))!;
  });
