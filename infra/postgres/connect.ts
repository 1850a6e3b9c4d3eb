import postgres from "postgres";

export type Sql = postgres.Sql | postgres.TransactionSql;
// oxlint-disable-next-line no-explicit-any -- PendingQuery is invariant, so nothing narrower holds a mixed list
export type Query<Row extends object = any> = postgres.PendingQuery<Row[]>;

export const connectPostgres = (url: string): postgres.Sql =>
  postgres(url, {
    max: 8,
    connect_timeout: 3,
    query_timeout: 30,
    backoff: (attempt) => Math.min(0.05 * 2 ** attempt, 0.5),
    onnotice: () => {},
    // Columns only: the keys inside JSON are users' data.
    transform: { undefined: null, column: { from: postgres.toCamel, to: postgres.fromCamel } },
    types: { bigint: { to: 20, from: [20], serialize: String, parse: Number } },
    connection: {
      application_name: "perdure",
      // Or a frozen process would hold a session's lock for ever.
      idle_in_transaction_session_timeout: 5000,
    },
  }) as unknown as postgres.Sql;

const jsonOid = 114;

/** A parameter of the type json, which keeps the order of keys. `sql.json` is jsonb. Null stays SQL's null. */
export const json = (sql: Sql, value: unknown) => (value == null ? null : sql.typed(value, jsonOid));
