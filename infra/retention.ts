import type { Limits } from "../schema/config.ts";
import type { Retention } from "../schema/config/retention.ts";
import type { Sql } from "./postgres/connect.ts";
import { changeSession, type Db } from "./postgres/db.ts";

const turnsPerPass = 1000;
const rowsPerPass = 20_000;
const sessionsPerPass = 500;

const before = (age: number) => new Date(Math.max(Date.now() - age, 0));

/** Deletes the events of turns that ended long ago, and idempotency keys after a day. Messages stay. */
export async function deleteExpired(sql: Sql, { eventRetention }: Limits): Promise<void> {
  const cutoff = before(eventRetention);
  for (let more = true; more;) {
    const pruned = await sql`
      with old as (
        select session_id, max(sequence) as sequence
        from (select * from events where type = 'turn.ended' and created_at < ${cutoff} order by created_at
          limit ${turnsPerPass}) ended
        group by session_id
      ), idle as (
        -- An open step is rebuilt from its deltas, so a session that is generating is left for later.
        select old.* from old, lateral (
          select from sessions where id = old.session_id and writer is null for no key update skip locked) s
      ), deleted as (
        delete from events e using idle where e.session_id = idle.session_id and e.sequence <= idle.sequence
      )
      update sessions s set pruned_event = idle.sequence from idle where s.id = idle.session_id`;
    more = pruned.count > 0;
  }
  await sql`delete from idempotency_keys where created_at < now() - interval '1 day'`;
}

/** Deletes deliveries and runs of automations, which are kept for as long as events are. */
export async function deleteEnded(sql: Sql, { eventRetention }: Limits): Promise<void> {
  const cutoff = before(eventRetention);
  for (const [table, done] of Object.entries({ outbox: sql`true`, automation_runs: sql`not lingers` })) {
    await sql`delete from ${sql(table)} where id = any (array(
      select id from ${sql(table)} where ended_at < ${cutoff} and check_at is null and ${done} limit 10000))`;
  }
}

async function deleteIdleSessions(db: Db, cutoff: Date): Promise<void> {
  const { sql } = db;
  // `active_at` is never the later of the two, and has an index.
  const idle = sql`parent_id is null and active_at < ${cutoff} and updated_at < ${cutoff}
    and not exists (select from turns where session_id = s.id and active)
    and not exists (select from batches where session_id = s.id and ended_at is null)
    and not exists (select from automations where session_id = s.id)
    and not exists (select from automations where made_in = s.id)`;
  for (const { id } of await sql<{ id: string }[]>`select id from sessions s where ${idle} limit ${sessionsPerPass}`) {
    // Asked again under the lock, since a message may have come.
    await changeSession(db, { sessionId: id }, [sql`delete from sessions s where id = ${id} and ${idle}`]);
  }
}

const tables = { modelRequests: "model_requests", auditLog: "audit_log", notifications: "notifications" } as const;

/** One pass over what the config's `retention` gives an age. */
export async function deleteAged(db: Db, retention: Retention): Promise<void> {
  const { sql } = db;
  for (const [setting, table] of Object.entries(tables)) {
    const age = retention[setting as keyof typeof tables];
    if (!age) continue;
    await sql`delete from ${sql(table)} where created_at < ${before(age)}
      and ordinal = any (array(select ordinal from ${sql(table)} order by ordinal limit ${rowsPerPass}))`;
  }
  if (retention.sessions) await deleteIdleSessions(db, before(retention.sessions));
}
