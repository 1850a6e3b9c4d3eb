import { z } from "zod";
import { count } from "./fields.ts";

export const checkpoints = z
  .strictObject({
    enabled: z.boolean().default(true),
    excludeFolders: z.array(z.string().min(1)).default(["node_modules", ".venv"]),
    maxFileBytes: count.max(256 * 1024 ** 2).default(32 * 1024 ** 2),
    maxBytes: count.default(2 * 1024 ** 3),
    maxFiles: count.default(200_000),
  })
  .prefault({});
export type CheckpointConfig = z.output<typeof checkpoints>;
