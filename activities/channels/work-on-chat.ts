import type { Backend } from "../../infra/backend.ts";
import type { Sql } from "../../infra/postgres/connect.ts";
import { turnsTopic } from "../../infra/postgres/wakeups.ts";
import { type Bell, listenFor } from "./bell.ts";
import { openChannel } from "./create-adapter.ts";
import { deliver, nextDelivery } from "./deliver.ts";
import { Drafts, runningStep } from "./drafts.ts";
import { handleEvent, type Received } from "./handle-event.ts";
import type { Leases } from "./leases.ts";
import { type Chat, readThread } from "./threads.ts";

interface Hold {
  key: string;
  leases: Leases;
  bell: Bell;
  signal: AbortSignal;
}

/** Handles a chat's events and sends its messages, each in order, until there are none and no turn is running. */
export async function workOnChat(backend: Backend, { key, leases, bell, signal }: Hold): Promise<void> {
  const { sql, wakeups } = backend.db;
  const [name] = JSON.parse(key) as [string];
  const fence = (within: Sql) => within`select fence(${leases.holds(within, key)})`;
  const drafts = new Drafts();
  using watches = new DisposableStack();
  let watched: string | null = null;

  while (!signal.aborted) {
    const channel = await openChannel(backend.config.current, name);
    if (!channel) return;
    const chat: Chat = { ...backend, channel, key, fence, signal };
    // The step is read ahead of the outbox, so that no draft overtakes the step before it.
    const [, [thread], [received], [running], [delivery]] = await sql.batch([
      fence(sql),
      readThread(sql, key),
      sql<Received[]>`select event, created_at from channel_inbox
        where key = ${key} and event is not null order by ordinal limit 1`,
      runningStep(sql, key, drafts.isDue(channel)),
      nextDelivery(sql, key),
    ]);
    // A delivery goes first, so that a flood of messages cannot starve the replies. A held one waits for the message.
    const sent = thread && delivery && (await deliver(chat, thread, delivery, drafts));
    if (sent) continue;
    if (received) {
      await handleEvent(chat, thread, received);
      continue;
    }
    if (!thread || !running) return;
    if (watched !== thread.sessionId) {
      watched = thread.sessionId;
      watches.use(listenFor(wakeups, turnsTopic(watched!), bell));
    }
    if (!delivery) await drafts.show(chat, thread, running);
    await bell.wait(drafts.pauseMs(channel));
  }
}
