// Counts the database pages that work touches. Unlike time, that does not depend on what else the machine does.
import postgres from "postgres";

/** Takes effect when Postgres next starts. */
export const installMeter = (sql) => sql`alter system set shared_preload_libraries = 'pg_stat_statements'`;

export async function openMeter(databaseUrl) {
  const sql = postgres(databaseUrl, { onnotice: () => {}, connection: { "pg_stat_statements.track": "none" } });
  await sql`create extension if not exists pg_stat_statements`;
  const read = () => sql`
    select queryid, regexp_replace(query, '\\s+', ' ', 'g') as query, calls::int,
      (shared_blks_hit + shared_blks_read + temp_blks_written)::float8 as pages
    from pg_stat_statements order by pages desc`;
  const background = new Set();
  return {
    sql,
    reset: () => sql`select pg_stat_statements_reset()`,
    /** The statements since the last reset, which from now on count towards no other work. */
    async takeBackground() {
      const statements = await read();
      for (const { queryid } of statements) background.add(queryid);
      return statements;
    },
    async measure(work) {
      await this.reset();
      const start = performance.now();
      const outcome = await work();
      const ms = outcome.ms ?? performance.now() - start;
      const statements = (await read()).filter(({ queryid }) => !background.has(queryid));
      return {
        ...outcome,
        ms,
        pages: statements.reduce((sum, { pages }) => sum + pages, 0),
        query: statements[0]?.query,
      };
    },
    /** Postgres moves a prepared statement from custom plans to a generic one when it sees fit, so both must be good. */
    async usePlans(mode) {
      await sql.unsafe(`alter system set plan_cache_mode = ${mode}`);
      await sql`select pg_reload_conf()`;
    },
    [Symbol.asyncDispose]: () => sql.end({ timeout: 0 }),
  };
}
