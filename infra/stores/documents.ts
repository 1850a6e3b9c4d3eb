import type { Page, PageQuery } from "../../schema/common.ts";
import type { Collection, CollectionFields, SharedDocument } from "../../schema/document.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { Sql } from "../postgres/connect.ts";
import { derivedId, removeThread } from "./context-items.ts";
import { one, paged } from "./scope.ts";

/** Without the number of documents, which takes a read of them all. */
export type CollectionRef = Pick<Collection, "id" | "name">;

const collections = (sql: Sql) =>
  sql`select *, (select count(*) from documents where collection_id = c.id) as documents from collections c`;

export const documentColumns = (sql: Sql) => sql`id, name, size, passages, updated_at`;
export const documentId = ({ id }: CollectionRef, name: string): string => derivedId(id, name);

function named<T>(value: T | undefined, kind: string, name: string): T {
  if (value) return value;
  throw new Refusal(404, "not_found", `There is no ${kind} named "${name}".`);
}

export const getCollection = async (sql: Sql, name: string): Promise<CollectionRef> =>
  named(await one<CollectionRef>(sql`select id, name from collections where name = ${name}`), "collection", name);

export const listCollections = (sql: Sql, query: PageQuery): Promise<Page<Collection>> =>
  paged(sql, collections(sql), query);

export async function putCollection(sql: Sql, name: string, { description, agents }: CollectionFields) {
  await sql`
    insert into collections (name, description, agents) values (${name}, ${description ?? null}, ${agents}::text[])
    on conflict (name) do update set agents = excluded.agents,
      description = ${description === undefined ? sql`collections.description` : sql`excluded.description`}`;
  return named(await one<Collection>(sql`${collections(sql)} where name = ${name}`), "collection", name);
}

export async function deleteCollection(sql: Sql, { id }: CollectionRef): Promise<void> {
  await sql`delete from collections where id = ${id}`;
}

export const listDocuments = (sql: Sql, { id }: CollectionRef, query: PageQuery): Promise<Page<SharedDocument>> =>
  paged(sql, sql`select ordinal, ${documentColumns(sql)} from documents where collection_id = ${id}`, query);

export async function getDocument(sql: Sql, within: CollectionRef, name: string) {
  const [document] = await sql<(SharedDocument & { text: string })[]>`
    select ${documentColumns(sql)}, text from documents where id = ${documentId(within, name)}`;
  return named(document, "document", name);
}

export async function deleteDocument(sql: Sql, within: CollectionRef, name: string): Promise<void> {
  const id = documentId(within, name);
  const [[deleted]] = await sql.batch([
    sql`delete from documents where id = ${id} returning id`,
    removeThread(sql, id),
  ]);
  named(deleted, "document", name);
}
