import { ApplicationFailure, Context } from "@temporalio/activity";
import type { Backend } from "../../infra/backend.ts";
import { log } from "../../infra/log.ts";
import type { UpkeepRef } from "../../schema/background.ts";
import { heartbeatEveryMs } from "../../temporal.config.ts";

export const upkeepActivities = (backend: Backend) => ({
  async keepUp({ sessionId }: UpkeepRef): Promise<"more" | "done"> {
    const context = Context.current();
    using _heartbeats = setInterval(() => context.heartbeat(), heartbeatEveryMs);
    try {
      return await (await import("./keep-up.ts")).keepUp(backend, sessionId);
    } catch (error) {
      log.error({ sessionId, err: error }, "keepUp failed");
      throw ApplicationFailure.create({ type: "Internal", message: "The worker's log has the cause." });
    }
  },
});
