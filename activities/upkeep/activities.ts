import type { Backend } from "../../infra/backend.ts";
import type { UpkeepRef } from "../../schema/background.ts";
import { heartbeats, internalFailure } from "../activity-context.ts";

export const upkeepActivities = (backend: Backend) => ({
  async keepUp({ sessionId }: UpkeepRef): Promise<"more" | "done"> {
    using _heartbeats = heartbeats();
    try {
      return await (await import("./keep-up.ts")).keepUp(backend, sessionId);
    } catch (error) {
      throw internalFailure(error, { sessionId });
    }
  },
});
