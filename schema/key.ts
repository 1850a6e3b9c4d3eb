import { z } from "zod";
import { id, time } from "./common.ts";

export const apiKey = z
  .object({ id, userId: z.string(), name: z.string().nullable(), createdAt: time, revokedAt: time.nullable() })
  .meta({ id: "Key" });
export type ApiKey = z.infer<typeof apiKey>;
