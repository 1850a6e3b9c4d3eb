import { z } from "zod";
import { durationUpTo } from "./fields.ts";

const age = durationUpTo().optional();

/** What has no age here is kept until it is deleted. */
export const retention = z
  .strictObject({ sessions: age, modelRequests: age, auditLog: age, notifications: age })
  .prefault({});
export type Retention = z.output<typeof retention>;
