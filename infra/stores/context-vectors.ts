// Vectors need pgvector, so their table is made when an embedding model is first configured, and by no migration.
import type { Sql } from "../postgres/connect.ts";
import { type Db, transaction } from "../postgres/db.ts";

// A row is due while its model is not the configured one. Tool output is searched by its words alone.
const wanted = (item: string) => `(${item}.source <> 'history' or ${item}.metadata ->> 'role' <> 'tool')`;
const schema = `
  create extension if not exists vector;
  create table context_vectors (
    ordinal bigint primary key references context_items (ordinal) on delete cascade,
    shelf text not null,
    model text not null default '',
    embedding vector,
    due_at timestamptz not null default clock_timestamp()
  );
  create index on context_vectors (shelf, model);
  create index on context_vectors (model, due_at);
  create function queue_vector() returns trigger language plpgsql as $$
  begin
    if (new.shelf, new.title, new.text) is distinct from (old.shelf, old.title, old.text) then
      insert into context_vectors (ordinal, shelf) values (new.ordinal, new.shelf)
      on conflict (ordinal) do update set shelf = excluded.shelf, model = '', embedding = null, due_at = excluded.due_at;
    end if;
    return null;
  end $$;
  create trigger queue_vector after insert or update on context_items
  for each row when ${wanted("new")} execute function queue_vector();
  insert into context_vectors (ordinal, shelf) select ordinal, shelf from context_items i where ${wanted("i")};`;

const tableExists = async (sql: Sql) => (await sql`select where to_regclass('context_vectors') is not null`).length > 0;

export async function ensureVectors(db: Db): Promise<void> {
  if (await tableExists(db.sql)) return;
  await transaction(db, async ({ sql }) => {
    await sql`select pg_advisory_xact_lock(hashtext('perdure.migrate'))`;
    if (!(await tableExists(sql))) await sql.unsafe(schema).simple();
  });
}

export interface DueText {
  ordinal: number;
  userId: string | null;
  text: string;
  lease: string;
}

/** They come due again if their process dies. */
export const takeDueTexts = (sql: Sql, model: string, limit: number) => sql<DueText[]>`
  update context_vectors v set due_at = clock_timestamp() + interval '2 minutes' from context_items i
  where i.ordinal = v.ordinal and v.ordinal = any (array(
    select ordinal from context_vectors where (model < ${model} or model > ${model}) and due_at <= now()
    order by model, due_at limit ${limit} for no key update skip locked))
  returning v.ordinal, i.user_id, left(concat_ws(E'\n', i.title, i.text), 2000) as text, v.due_at::text as lease`;

const stillHeld = (sql: Sql, { ordinal, lease }: DueText) => sql`ordinal = ${ordinal} and due_at::text = ${lease}`;

/** Passes over an item that has changed since it was taken. */
export const saveVector = (sql: Sql, due: DueText, model: string, vector: number[]) => sql`
  update context_vectors set model = ${model}, embedding = ${JSON.stringify(vector)}::text::vector, due_at = now()
  where ${stillHeld(sql, due)}`;

export const putOff = (sql: Sql, due: DueText, ms: number) =>
  sql`update context_vectors set due_at = now() + ${ms} * interval '1 ms' where ${stillHeld(sql, due)}`;

export const hasVectors = async (sql: Sql, shelves: string[], model: string): Promise<boolean> =>
  (await tableExists(sql)) &&
  (await sql`select from context_vectors where shelf = any (${shelves}::text[]) and model = ${model} limit 1`).length >
    0;

interface Nearest {
  shelves: string[];
  model: string;
  vector: number[];
  minSimilarity: number;
  limit: number;
}

/** An exact search, nearest first. */
export async function nearestItems(sql: Sql, { shelves, model, vector, minSimilarity, limit }: Nearest) {
  const rows = await sql<{ ordinal: number; similarity: number }[]>`
    select ordinal, 1 - (embedding <=> (select ${JSON.stringify(vector)}::text::vector)) as similarity from context_vectors
    where shelf = any (${shelves}::text[]) and model = ${model} and vector_dims(embedding) = ${vector.length}
    order by similarity desc limit ${limit}`;
  return rows.filter(({ similarity }) => similarity >= minSimilarity).map(({ ordinal }) => ordinal);
}
