import type { SessionEvent } from "../../schema/event.ts";
import type { Db } from "../postgres/db.ts";
import { eventsTopic } from "../postgres/wakeups.ts";
import { coalesce } from "../repeat.ts";

export interface LoggedEvent {
  sequence: number;
  event: SessionEvent;
}

/**
 * Yields a session's events after a cursor, then live ones, until the signal aborts or the session or the
 * events are deleted. It reads only when asked, so a slow consumer costs a cursor. A batch may be empty.
 */
export type FollowEvents = (sessionId: string, after: number, signal: AbortSignal) => AsyncGenerator<LoggedEvent[]>;

interface Read {
  sessionId: string;
  after: number;
  resolve(events: LoggedEvent[] | "gone"): void;
}

interface Row {
  reader: number;
  sequence: number | null;
  turnId: string | null;
  type: string;
  data: object;
}

const eventsPerRead = 250;
const readersPerQuery = 200;

export function createEventReader({ sql, wakeups }: Db): FollowEvents {
  const waiting: Read[] = [];

  // One query serves all the readers that were woken together.
  const readSoon = coalesce(async () => {
    const reads = waiting.splice(0, readersPerQuery);
    if (waiting.length > 0) readSoon();
    if (reads.length === 0) return;
    const rows = await sql<Row[]>`
      select * from read_events(${reads.map((read) => read.sessionId)}, ${reads.map((read) => read.after)}, ${eventsPerRead})`.catch(
      () => undefined,
    );
    // During an outage readers get nothing, and try again when they are next woken.
    const results = reads.map((): LoggedEvent[] | "gone" => (rows ? "gone" : []));
    for (const { reader, sequence, turnId, type, data } of rows ?? []) {
      const events = results[reader] === "gone" ? (results[reader] = []) : results[reader]!;
      const event = { type, turnId, sessionId: reads[reader]!.sessionId, ...data } as SessionEvent;
      if (sequence !== null) events.push({ sequence, event });
    }
    reads.forEach((read, index) => read.resolve(results[index]!));
  });

  return async function* follow(sessionId, after, signal) {
    using watch = wakeups.watch(eventsTopic(sessionId), signal);
    while (!signal.aborted) {
      const events = await new Promise<LoggedEvent[] | "gone">((resolve) => {
        waiting.push({ sessionId, after, resolve });
        readSoon();
      });
      if (events === "gone") return;
      after = events.at(-1)?.sequence ?? after;
      yield events;
      if (events.length < eventsPerRead) await watch.changed();
    }
  };
}
