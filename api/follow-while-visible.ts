import type { LoggedEvent } from "../infra/event-log/event-reader.ts";
import { patiently } from "../infra/postgres/errors.ts";
import { visible } from "../infra/stores/scope.ts";
import type { Call } from "./route.ts";

const recheckMs = 15_000;

/** A session's events, until the caller is no longer a member of its room. */
export async function* followWhileVisible(call: Call, sessionId: string, after: number): AsyncGenerator<LoggedEvent[]> {
  const { sql } = call.db;
  const check = () => sql`select from sessions s where id = ${sessionId} and ${visible(sql, call.caller, "s.id")}`;
  let checkedAt = Date.now();
  for await (const events of call.follow(sessionId, after, call.signal)) {
    // A task's stream is not told when its room changes.
    const due = events.length > 0 && Date.now() - checkedAt > recheckMs;
    if (due || events.some(({ event }) => event.type === "room.changed")) {
      if ((await patiently(check, call.signal)).length === 0) return;
      checkedAt = Date.now();
    }
    yield events;
  }
}
