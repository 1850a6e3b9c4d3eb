import type { Backend } from "../../infra/backend.ts";
import type { Sql } from "../../infra/postgres/connect.ts";
import { repeat } from "../../infra/repeat.ts";

/** No platform delivers an event again after a week. */
const sweep = (sql: Sql) =>
  sql.batch([
    sql`delete from channel_inbox where ctid = any (array(
      select ctid from channel_inbox where created_at < now() - interval '7 days' limit 20000))`,
    sql`delete from channel_senders where code is not null and expires_at < now()`,
    sql`delete from destinations where id = any (array(
      select id from channel_threads where not admitted and heard_at < now() - interval '1 day'))`,
    sql`delete from channel_leases where until < now() - interval '1 hour'`,
  ]);

async function run(backend: Backend) {
  const [{ Leases }, { holdConnections }, { workOnChats }] = await Promise.all([
    import("./leases.ts"),
    import("./connections.ts"),
    import("./dispatch.ts"),
  ]);
  const leases = new Leases();
  return [holdConnections(backend, leases), workOnChats(backend, leases)];
}

/** A worker's part in the channels. None of it is loaded until the config has one. */
export function startChannels(backend: Backend): () => Promise<unknown> {
  let running: (() => Promise<void>)[] | undefined;
  const stops = [
    repeat("Starting the channels", 500, async () => {
      if (Object.keys(backend.config.current.channels).length > 0) running ??= await run(backend);
    }),
    repeat("Deleting old channel events", 60_000, () => sweep(backend.db.sql)),
  ];
  return async () => {
    await Promise.all(stops.map((stop) => stop()));
    await Promise.all((running ?? []).map((stop) => stop()));
  };
}
