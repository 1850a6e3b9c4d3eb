import postgres from "postgres";
import { migrate, migrationNames } from "../postgres/migrate.ts";
import { SetupError } from "../settings.ts";

/** Ends the work that was open in a restored database, and says how many rows of each table that was. */
export async function recoverDatabase(url: string): Promise<Record<string, number>> {
  // Not the usual pool, whose queries time out.
  const sql = postgres(url, { max: 1, connect_timeout: 10, onnotice: () => {} });
  try {
    const applied = await sql<{ name: string }[]>`select name from migrations`.catch((error: Error) => {
      throw new SetupError(`Could not read a Perdure database at ${URL.parse(url)?.host}: ${error.message}`);
    });
    const unknown = applied.find(({ name }) => !migrationNames().includes(name));
    if (unknown) throw new SetupError(`The data is from a newer Perdure (it has ${unknown.name}). Upgrade first.`);
    const others = await sql`
      select from pg_stat_activity where datname = current_database() and application_name = 'perdure'`;
    if (others.length > 0) {
      throw new SetupError("Perdure is connected to this database. Stop every API and worker, then run this again.");
    }
    await migrate(sql);
    const rows = await sql<{ work: string; ended: string }[]>`select * from after_restore() where ended > 0`;
    return Object.fromEntries(rows.map(({ work, ended }) => [work, Number(ended)]));
  } finally {
    await sql.end();
  }
}
