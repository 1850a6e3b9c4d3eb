import { setTimeout as sleep } from "node:timers/promises";
import type { Backend } from "../../infra/backend.ts";
import { log } from "../../infra/log.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { repeat } from "../../infra/repeat.ts";
import { ChannelError, type Listener } from "./adapter.ts";
import { type Channel, explain, openChannel } from "./create-adapter.ts";
import { watchCredentials } from "./credentials.ts";
import { receive } from "./inbox.ts";
import type { Leases } from "./leases.ts";

/** Keeps one channel connected until the signal aborts, and its status up to date. */
async function stayConnected({ db }: Backend, leases: Leases, channel: Channel, signal: AbortSignal) {
  const { name, adapter } = channel;
  const { sql } = db;
  let failures = 0;
  const note = (error: string | null) =>
    sql`insert into channel_states (name, connected, error) select ${name}, ${error === null}::boolean, ${error}::text
      where ${leases.holds(sql, name)}
      on conflict (name) do update set connected = excluded.connected, error = excluded.error`.catch(() => {});

  async function connect(): Promise<void> {
    const account = await adapter.identify();
    await adapter.register?.();
    const [state] = await sql<{ offset: string | null }[]>`
      insert into channel_states as s (name, account) values (${name}, ${account})
      on conflict (name) do update set account = ${account}, connected = false,
        "offset" = case when s.account = ${account} then s."offset" end
      returning "offset"`;
    const store = (offset: string) =>
      sql`update channel_states set "offset" = ${offset} where name = ${name} and ${leases.holds(sql, name)}`;
    let committed: Promise<unknown> = Promise.resolve();
    if (signal.aborted) return;
    const over = new AbortController();
    using _attempt = { [Symbol.dispose]: () => over.abort() };
    const listener: Listener = {
      signal: AbortSignal.any([signal, over.signal]),
      offset: state!.offset ?? undefined,
      connected: () => void ((failures = 0), note(null)),
      // After a failure none succeeds, or a later offset would pass the events that were not stored.
      commit: (events, offset) =>
        (committed = committed.then(() =>
          patiently(() => receive(db, name, events, offset === undefined ? [] : [store(offset)]), signal),
        )) as Promise<void>,
    };
    const watching = watchCredentials(sql, channel, listener.signal);
    if (adapter.listen) await Promise.race([adapter.listen(listener), watching]);
    else {
      listener.connected();
      await watching;
    }
  }

  while (!signal.aborted) {
    const askedMs = await connect().catch(async (error: unknown) => {
      if (signal.aborted) return undefined;
      if (failures === 0) log.warn({ channel: name, error: explain(error) }, "the channel is not connected");
      await note(explain(error));
      return error instanceof ChannelError ? error.retryAfterMs : undefined;
    });
    await sleep(askedMs || Math.min(500 * 2 ** failures++, 60_000), undefined, { signal }).catch(() => {});
  }
}

/** Holds the channels that no other worker holds, and follows edits of the config. */
export function holdConnections(backend: Backend, leases: Leases): () => Promise<void> {
  const { sql } = backend.db;
  const held = new Map<string, { channel: Channel; stop: AbortController }>();
  async function drop(name: string) {
    held.get(name)?.stop.abort();
    held.delete(name);
    await leases.release(sql, name);
  }
  const stop = repeat("Holding the channels' connections", 1000, async () => {
    const { current } = backend.config;
    for (const name of new Set([...held.keys(), ...Object.keys(current.channels)])) {
      const channel = await openChannel(current, name);
      if (held.has(name)) {
        if (held.get(name)!.channel === channel && (await leases.renew(sql, [name])).length > 0) continue;
        await drop(name);
      }
      if (!channel || (await leases.claim(sql, sql`select ${name}::text as key`)).length === 0) continue;
      held.set(name, { channel, stop: new AbortController() });
      void stayConnected(backend, leases, channel, held.get(name)!.stop.signal);
    }
  });
  return async () => {
    await stop();
    await Promise.allSettled([...held.keys()].map(drop));
  };
}
