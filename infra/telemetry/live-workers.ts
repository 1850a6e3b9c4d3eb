import { randomUUID } from "node:crypto";
import type { Query, Sql } from "../postgres/connect.ts";
import type { Db } from "../postgres/db.ts";
import { repeat } from "../repeat.ts";

const topic = "workers";

export const liveWorkers = (sql: Sql): Query<{ count: number }> =>
  sql`select count(*)::int from live_workers where seen_at > now() - interval '15 seconds'`;

/** Counts this worker as live until it stops, and keeps track of others. Temporal lists a dead one for minutes. */
export function announceWorker({ sql, wakeups }: Db): { isAlone: () => boolean; stop: () => Promise<unknown> } {
  const id = randomUUID();
  const leaving = new AbortController();
  const watch = wakeups.watch(topic, leaving.signal);
  let count: number | undefined;
  const stop = repeat("Announcing the worker", 200, async () => {
    const [, , [live]] = await sql.batch([
      sql`insert into live_workers (id) values (${id}) on conflict (id) do update set seen_at = now()`,
      sql`delete from live_workers where seen_at < now() - interval '1 hour'`,
      liveWorkers(sql),
    ]);
    if (count === undefined) wakeups.publish(topic);
    count = live!.count;
    await watch.changed();
  });
  return {
    isAlone: () => count === 1 && !leaving.signal.aborted,
    async stop() {
      leaving.abort();
      await stop();
      watch[Symbol.dispose]();
      await sql`delete from live_workers where id = ${id}`.catch(() => {});
    },
  };
}
