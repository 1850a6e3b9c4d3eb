import type { Retention } from "../schema/config/retention.ts";
import { changeSession, type Db } from "./postgres/db.ts";

const rowsPerPass = 20_000;
const sessionsPerPass = 500;

const tables = { modelRequests: "model_requests", auditLog: "audit_log", notifications: "notifications" } as const;

const before = (age: number) => new Date(Math.max(Date.now() - age, 0));

async function deleteIdleSessions(db: Db, cutoff: Date): Promise<void> {
  const { sql } = db;
  const idle = sql`parent_id is null and updated_at < ${cutoff}
    and not exists (select from turns where session_id = s.id and active)
    and not exists (select from batches where session_id = s.id and ended_at is null)
    and not exists (select from automations where session_id = s.id or made_in = s.id)`;
  for (const { id } of await sql<{ id: string }[]>`select id from sessions s where ${idle} limit ${sessionsPerPass}`) {
    // Asked again under the lock, since a message may have come.
    await changeSession(db, { sessionId: id }, [sql`delete from sessions s where id = ${id} and ${idle}`]);
  }
}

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
