// The one store of what can be searched. The writes are queries, so they join a caller's batch or transaction.
import { cleanText } from "../../schema/clean.ts";
import type { ContextItem, Source } from "../../schema/context.ts";
import { uuidOf } from "../digests.ts";
import { json, type Query, type Sql } from "../postgres/connect.ts";
import { packTerms } from "../search/terms.ts";

/** An item goes when any row that it names does. The first of these that is set decides who finds it. */
export interface Place {
  collectionId?: string | null;
  workspaceId?: string | null;
  /** The room's members find it in the room, and nobody finds it elsewhere. */
  roomId?: string | null;
  /** The user must exist. They find it everywhere but in rooms. */
  userId: string | null;
}

export interface NewItem extends Place {
  /** Writing an id again replaces its item. Use that of your own row. */
  id: string;
  source: Source;
  text: string;
  /** Searched together with the text. */
  title?: string | null;
  metadata?: Record<string, unknown>;
  /** Now, unless given. */
  occurredAt?: Date | null;
  /** Narrows its place to this session. */
  sessionId?: string | null;
  /** An inactive or expired item is not found, read or recalled. */
  active?: boolean;
  expiresAt?: Date | null;
  messageId?: string;
  thread?: string | null;
}

/** Who looks. In a room, that is the room, and the user's own items are out of sight. */
export interface Viewer {
  userId: string;
  roomId?: string | null;
  sessionId?: string | null;
  workspaceId?: string | null;
  /** Set if the workspace is bound to a folder. */
  workspaceFolder?: string | null;
  collectionIds?: string[];
  /** For a person's search of their sessions. Never set it for a model. */
  otherRoomIds?: string[];
}

export function shelfOf({ collectionId, workspaceId, roomId, userId }: Place, source: Source): string {
  if (collectionId) return `collection ${collectionId}`;
  if (workspaceId) return `workspace ${workspaceId}`;
  return `${source === "history" ? "history " : ""}${roomId ? `room ${roomId}` : `user ${userId}`}`;
}

export function shelvesOf(viewer: Viewer, sources: readonly Source[]): string[] {
  const { userId, roomId, workspaceId, collectionIds = [], otherRoomIds = [] } = viewer;
  const places = (source: Source): Omit<Place, "userId">[] =>
    source === "document"
      ? collectionIds.map((collectionId) => ({ collectionId }))
      : [
          ...[roomId, ...otherRoomIds].map((id) => ({ roomId: id })),
          ...(source === "memory" && workspaceId ? [{ workspaceId }] : []),
        ];
  return [...new Set(sources.flatMap((source) => places(source).map((at) => shelfOf({ ...at, userId }, source))))];
}

/** Writes or replaces items, in the order given. */
export function putItems(sql: Sql, items: readonly NewItem[]): Query {
  const rows = items.map((item) => ({
    ...item,
    text: cleanText(item.text),
    title: item.title && cleanText(item.title),
    shelf: shelfOf(item, item.source),
    terms: packTerms(item.title, item.text).toString("base64"),
  }));
  return sql`
    insert into context_items (id, shelf, source, user_id, room_id, session_id, workspace_id, collection_id, message_id,
      thread, title, text, metadata, terms, active, expires_at, occurred_at)
    select id, shelf, source, "userId", "roomId", "sessionId", "workspaceId", "collectionId", "messageId", thread, title,
      text, coalesce(metadata, '{}'), decode(terms, 'base64'), coalesce(active, true), "expiresAt", coalesce("occurredAt", now())
    from json_to_recordset(${json(sql, rows)}) as item (id uuid, shelf text, source text, "userId" text, "roomId" uuid,
      "sessionId" uuid, "workspaceId" uuid, "collectionId" uuid, "messageId" uuid, thread text, title text, text text,
      metadata json, terms text, active boolean, "expiresAt" timestamptz, "occurredAt" timestamptz)
    on conflict (id) do update set shelf = excluded.shelf, source = excluded.source, room_id = excluded.room_id,
      session_id = excluded.session_id, thread = excluded.thread, title = excluded.title, text = excluded.text,
      metadata = excluded.metadata, terms = excluded.terms, active = excluded.active, expires_at = excluded.expires_at,
      occurred_at = excluded.occurred_at
    where context_items.user_id is not distinct from excluded.user_id`;
}

/** The caller has checked whose they are. Plain SQL that deletes rows, or sets `active` or `expires_at`, is as good. */
export const removeItems = (sql: Sql, ids: readonly string[]): Query =>
  sql`delete from context_items where id = any (${ids}::uuid[])`;

export const itemColumns = (sql: Sql): Query =>
  sql`id, source, title, text, metadata, occurred_at, expires_at, created_at, updated_at`;

/** The one rule of who sees an item, as a condition on `context_items`. */
export const inSight = (sql: Sql, viewer: Viewer, sources: readonly Source[]): Query => sql`
  shelf = any (${shelvesOf(viewer, sources)}::text[]) and source = any (${sources}::text[])
  and active and (expires_at is null or expires_at > now())
  and (session_id is null or session_id = ${viewer.sessionId ?? null})`;

export async function getItem(sql: Sql, viewer: Viewer, source: Source, id: string): Promise<ContextItem | undefined> {
  const [item] = await sql<ContextItem[]>`
    select ${itemColumns(sql)} from context_items where id = ${id} and ${inSight(sql, viewer, [source])}`;
  return item;
}

/** The items on either side of one in its thread: the passages of a document, or the messages of a session. */
export async function neighbours(sql: Sql, viewer: Viewer, { id, source }: ContextItem) {
  const beside = (order: Query) => sql`(
    select source || ':' || id from context_items
    where thread = item.thread and (${inSight(sql, viewer, [source])}) is true and ${order} limit 1)`;
  const [sides] = await sql<{ previous: string | null; next: string | null }[]>`
    select ${beside(sql`ordinal < item.ordinal order by ordinal desc`)} as previous,
      ${beside(sql`ordinal > item.ordinal order by ordinal`)} as next
    from context_items item where id = ${id} and thread is not null`;
  return sides ?? { previous: null, next: null };
}

export const removeThread = (sql: Sql, thread: string): Query =>
  sql`delete from context_items where thread = ${thread}`;

/** An id that follows from what the item is, so that writing it again changes nothing. */
export const derivedId = (...parts: (string | number)[]): string => uuidOf(JSON.stringify(parts));
