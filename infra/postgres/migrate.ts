import { readdirSync, readFileSync } from "node:fs";
import type postgres from "postgres";
import { SetupError } from "../settings.ts";

const folder = new URL("./migrations/", import.meta.url);

export const migrationNames = (): string[] => readdirSync(folder).toSorted();

/**
 * Applies the migrations that the database lacks. The lock lets any number of processes start at once. A later
 * release's migrations are no obstacle, unless one's name says that programs without it must keep away.
 */
export async function migrate(sql: postgres.Sql): Promise<void> {
  const known = migrationNames();
  await sql.begin(async (tx) => {
    await tx`select pg_advisory_xact_lock(hashtext('perdure.migrate'))`;
    await tx`create table if not exists migrations (name text primary key, applied_at timestamptz not null default now())`;
    const applied = (await tx<{ name: string }[]>`select name from migrations`).map(({ name }) => name);
    const barring = applied.find((name) => name.endsWith(".incompatible.sql") && !known.includes(name));
    if (barring) throw new SetupError(`A later release has migrated it beyond this one (${barring}). Upgrade Perdure.`);
    for (const name of known) {
      if (applied.includes(name)) continue;
      await tx.unsafe(readFileSync(new URL(name, folder), "utf8")).simple();
      await tx`insert into migrations (name) values (${name})`;
    }
  });
}
