import type { LoggedEvent } from "../infra/event-log/event-reader.ts";
import type { TurnRef } from "../schema/workflow.ts";
import { followWhileVisible } from "./follow-while-visible.ts";
import type { Call } from "./route.ts";

export interface TurnCursor extends TurnRef {
  /** The turn's events are among those after this one. */
  afterEvent: number;
}

/**
 * One turn's events, in batches that may be empty, up to its `turn.ended`. It stops short of that when the client
 * goes, the server stops or the events are deleted. The caller has checked that the session is visible.
 */
export async function* followTurn(call: Call, turn: TurnCursor): AsyncGenerator<LoggedEvent[]> {
  for await (const events of followWhileVisible(call, turn.sessionId, turn.afterEvent)) {
    const own = events.filter(({ event }) => event.turnId === turn.turnId);
    yield own;
    if (own.some(({ event }) => event.type === "turn.ended")) return;
  }
}
