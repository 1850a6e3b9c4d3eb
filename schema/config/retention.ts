import { z } from "zod";
import { duration } from "../duration.ts";

const age = duration.refine((ms) => ms > 0, "Must be above 0").optional();

/** What has no age here is kept until it is deleted. */
export const retention = z
  .strictObject({ sessions: age, modelRequests: age, auditLog: age, notifications: age })
  .prefault({});
export type Retention = z.output<typeof retention>;
