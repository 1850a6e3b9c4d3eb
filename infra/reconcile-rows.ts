import type { Sql } from "./postgres/connect.ts";
import { repeat } from "./repeat.ts";

const rowsPerPass = 50;

/**
 * Keeps handing `reconcile` the rows of a table whose `check_at` has come, which it then moves on. A pass reads only
 * those. A row that is not dealt with comes due again when its lease ends.
 */
export function reconcileRows<Row extends object>(
  sql: Sql,
  table: string,
  reconcile: (row: Row & { lease: string }) => Promise<unknown>,
): () => Promise<void> {
  return repeat(`Reconciling the table ${table}`, 500, async () => {
    const rows = await sql<(Row & { lease: string })[]>`
      update ${sql(table)} set check_at = now() + interval '6 seconds'
      where id = any (array(
        select id from ${sql(table)} where check_at <= now()
        order by check_at limit ${rowsPerPass} for no key update skip locked))
      returning *, check_at::text as lease`;
    const results = await Promise.allSettled(rows.map(reconcile));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  });
}
