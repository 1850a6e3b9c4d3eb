import type { Limits } from "../schema/config.ts";
import type { Sql } from "./postgres/connect.ts";

const rowsPerPass = 1000;

/** Deletes the events of turns that ended long ago, and idempotency keys after a day. Messages stay. */
export async function deleteExpired(sql: Sql, { eventRetention }: Limits): Promise<void> {
  const cutoff = new Date(Date.now() - eventRetention);
  for (let more = true; more;) {
    const pruned = await sql`
      with old as (
        select session_id, max(sequence) as sequence
        from (select * from events where type = 'turn.ended' and created_at < ${cutoff} order by created_at
          limit ${rowsPerPass}) ended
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
