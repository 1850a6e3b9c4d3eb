import type { TurnState } from "../../infra/stores/turn-state.ts";
import { hasEnded } from "../../schema/turn.ts";
import type { Ended, Proceed, Waiting } from "../../schema/workflow.ts";

/** What a turn's row means for its workflow. No row means that the session was deleted. */
export function outcomeOf(state: TurnState | undefined): Ended | Waiting | Proceed {
  if (!state) return { kind: "ended", status: "cancelled" };
  const { status, error, waitingFor, until } = state;
  const batches = state.batches ?? undefined;
  if (hasEnded(status)) return { kind: "ended", status, reason: error?.reason, batches };
  return waitingFor && until
    ? { kind: "waiting", wait: { waitingFor, until: until.getTime() } }
    : { kind: "proceed", batches };
}
