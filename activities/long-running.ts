import { ApplicationFailure, Context } from "@temporalio/activity";
import { log } from "../infra/log.ts";
import { isFenced } from "../infra/postgres/errors.ts";
import type { Superseded, TurnRef } from "../schema/workflow.ts";
import { heartbeatEveryMs } from "../temporal.config.ts";

/**
 * Wraps a model or tool call. It heartbeats, and keeps errors' text, which may quote content, out of the history.
 * When Temporal gave up on an attempt that is still running in this process, the next attempt waits for that one.
 */
export function longRunning<Ref extends TurnRef, Outcome>(
  keyOf: (ref: Ref) => string,
  work: (ref: Ref) => Promise<Outcome>,
): (ref: Ref) => Promise<Outcome | Superseded> {
  const running = new Map<string, Promise<Outcome>>();
  return async (ref) => {
    const context = Context.current();
    using _heartbeats = setInterval(() => context.heartbeat(), heartbeatEveryMs);
    const key = keyOf(ref);
    if (!running.has(key))
      running.set(
        key,
        work(ref).finally(() => running.delete(key)),
      );
    try {
      return await running.get(key)!;
    } catch (error) {
      if (isFenced(error)) return { kind: "superseded" };
      log.error({ sessionId: ref.sessionId, turnId: ref.turnId, err: error }, `${context.info.activityType} failed`);
      throw ApplicationFailure.create({ type: "Internal", message: "The worker's log has the cause." });
    }
  };
}
