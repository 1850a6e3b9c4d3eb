import type { Db } from "../../infra/postgres/db.ts";
import { turnsTopic } from "../../infra/postgres/wakeups.ts";
import { type TurnState, turnState } from "../../infra/stores/turn-state.ts";
import { hasEnded } from "../../schema/turn.ts";
import type { TurnRef } from "../../schema/workflow.ts";

export interface TurnWatch extends Disposable {
  /** A signal that aborts once the turn has ended, is gone, or meets the condition. */
  abortWhen(condition: (state: TurnState) => boolean): AbortSignal;
}

/**
 * How a steer or cancel reaches a running activity: Temporal's own cancellation would wait for a heartbeat.
 * Call it before the activity's claim, so that nothing after the claim is missed.
 */
export function watchTurn({ sql, wakeups }: Db, turn: TurnRef): TurnWatch {
  let disposed = false;
  const watch = wakeups.watch(turnsTopic(turn.sessionId));
  return {
    abortWhen(condition) {
      const stop = new AbortController();
      void (async () => {
        while (!stop.signal.aborted) {
          await watch.changed();
          if (disposed) return;
          const rows = await turnState(sql, turn).catch(() => undefined);
          if (rows && (!rows[0] || hasEnded(rows[0].status) || condition(rows[0]))) stop.abort();
        }
      })();
      return stop.signal;
    },
    [Symbol.dispose]() {
      disposed = true;
      watch[Symbol.dispose]();
    },
  };
}
