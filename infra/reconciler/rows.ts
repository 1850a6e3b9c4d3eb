import type { Sql } from "../postgres/connect.ts";
import { repeat } from "../repeat.ts";

export const rowsPerPass = 50;

/** Twice a second, takes the rows that are due and reconciles them side by side. One that fails holds up no other. */
export const reconcileDue = <Row>(
  table: string,
  takeDue: () => Promise<readonly Row[]>,
  reconcile: (row: Row) => Promise<unknown>,
): (() => Promise<void>) =>
  repeat(`Reconciling the table ${table}`, 500, async () => {
    const results = await Promise.allSettled((await takeDue()).map(reconcile));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  });

/**
 * Keeps handing `reconcile` the rows of a table whose `check_at` has come, which it then moves on. A pass reads only
 * those. A row that is not dealt with comes due again when its lease ends.
 */
export function reconcileRows<Row extends object>(
  sql: Sql,
  table: string,
  reconcile: (row: Row & { lease: string }) => Promise<unknown>,
): () => Promise<void> {
  const takeDue = () => sql<(Row & { lease: string })[]>`
    update ${sql(table)} set check_at = now() + interval '6 seconds'
    where id = any (array(
      select id from ${sql(table)} where check_at <= now()
      order by check_at limit ${rowsPerPass} for no key update skip locked))
    returning *, check_at::text as lease`;
  return reconcileDue(table, takeDue, reconcile);
}
