import { z } from "zod";
import { duration } from "../duration.ts";
import { count, durationUpTo } from "./fields.ts";

export const automations = z
  .strictObject({
    maxPerUser: count.default(100),
    maxUnfinishedRuns: count.default(100),
    minInterval: duration.prefault("1s"),
    lateAfter: duration.prefault("1m"),
  })
  .prefault({});

export const delivery = z
  .strictObject({
    maxWebhooksPerUser: count.default(10),
    timeout: durationUpTo("1m").prefault("15s"),
    retryDelays: z.array(duration).max(50).prefault(["5s", "30s", "5m", "30m", "2h", "5h", "10h", "1d", "1d"]),
  })
  .prefault({});
