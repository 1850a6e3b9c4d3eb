import { readdirSync, readFileSync } from "node:fs";
import type postgres from "postgres";

const folder = new URL("./migrations/", import.meta.url);

export const migrationNames = (): string[] => readdirSync(folder).toSorted();

/** Applies the migrations that the database lacks. The lock lets any number of processes start at once. */
export async function migrate(sql: postgres.Sql): Promise<void> {
  await sql.begin(async (tx) => {
    await tx`select pg_advisory_xact_lock(hashtext('perdure.migrate'))`;
    await tx`create table if not exists migrations (name text primary key, applied_at timestamptz not null default now())`;
    const applied = new Set((await tx<{ name: string }[]>`select name from migrations`).map(({ name }) => name));
    for (const name of migrationNames()) {
      if (applied.has(name)) continue;
      await tx.unsafe(readFileSync(new URL(name, folder), "utf8")).simple();
      await tx`insert into migrations (name) values (${name})`;
    }
  });
}
