import { randomUUID } from "node:crypto";
import type { Query, Sql } from "../postgres/connect.ts";
import { repeat } from "../repeat.ts";

export const liveWorkers = (sql: Sql): Query =>
  sql`select count(*) from live_workers where seen_at > now() - interval '15 seconds'`;

/** Counts this worker as live until the returned function is called. Temporal lists a dead one for minutes. */
export function announceWorker(sql: Sql): () => Promise<unknown> {
  const id = randomUUID();
  const stop = repeat("Announcing the worker", 5000, () =>
    sql.batch([
      sql`insert into live_workers (id) values (${id}) on conflict (id) do update set seen_at = now()`,
      sql`delete from live_workers where seen_at < now() - interval '1 hour'`,
    ]),
  );
  return () => stop().then(() => sql`delete from live_workers where id = ${id}`.catch(() => {}));
}
