import { ApplicationFailure, Context } from "@temporalio/activity";
import { log } from "../infra/log.ts";
import { heartbeatEveryMs } from "../temporal.config.ts";

/** Heartbeats for the current activity until it is disposed of. */
export function heartbeats(): Disposable {
  const context = Context.current();
  return setInterval(() => context.heartbeat(), heartbeatEveryMs);
}

/** Logs an error, and gives one to throw in its place. Its text may quote content, which stays out of the history. */
export function internalFailure(error: unknown, ids: object): ApplicationFailure {
  log.error({ ...ids, err: error }, `${Context.current().info.activityType} failed`);
  return ApplicationFailure.create({ type: "Internal", message: "The worker's log has the cause." });
}
