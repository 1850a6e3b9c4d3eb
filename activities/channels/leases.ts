import { randomUUID } from "node:crypto";
import type { Query, Sql } from "../../infra/postgres/connect.ts";

const term = (sql: Sql) => sql`now() + interval '5 seconds'`;

/** One worker's hold on connections and chats. What it stops renewing goes to another. */
export class Leases {
  readonly holder = randomUUID();

  /** Takes those of the query's keys that are free, and gives them. */
  claim(sql: Sql, keys: Query): Query<{ key: string }> {
    return sql`insert into channel_leases select key, ${this.holder}::uuid, ${term(sql)} from (${keys}) wanted order by key
      on conflict (key) do update set holder = excluded.holder, until = excluded.until
      where channel_leases.until < now() returning key`;
  }

  /** Gives the keys that are still this worker's. */
  renew(sql: Sql, keys: string[]): Query<{ key: string }> {
    return sql`update channel_leases set until = ${term(sql)} where key = any (array(
      select key from channel_leases where key = any (${keys}::text[]) and holder = ${this.holder} order by key for update))
      returning key`;
  }

  /** A condition. */
  holds(sql: Sql, key: string): Query {
    return sql`exists (select from channel_leases where key = ${key} and holder = ${this.holder})`;
  }

  release(sql: Sql, key: string): Query {
    return sql`delete from channel_leases where key = ${key} and holder = ${this.holder}`;
  }
}
