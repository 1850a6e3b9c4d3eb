import { z } from "zod";
import { userId } from "../common.ts";
import { duration } from "../duration.ts";
import { count } from "./fields.ts";

export const runtimeName = z.enum(["native", "claude", "codex"]).describe("What drives the loop.");
export type RuntimeName = z.infer<typeof runtimeName>;
export type EngineName = Exclude<RuntimeName, "native">;

export const runtimes = z
  .strictObject({
    /** Where the engines' packages are installed, when that is not beside Perdure. */
    folder: z.string().min(1).optional(),
    /** For each worker. */
    maxProcesses: count.default(8),
    /** How long an engine waits for its tools' results before its process is freed. */
    keepAlive: duration.refine((ms) => ms <= 3_600_000, "Must be at most 1h").prefault("30s"),
  })
  .prefault({});

/** A personal login, in the place of a provider's API key. */
export const subscription = z
  .strictObject({
    /** From `claude setup-token`. */
    token: z
      .string()
      .trim()
      .regex(/^[!-~]+$/, "Expected the token that claude setup-token prints")
      .optional(),
    /** The auth.json that `codex login` wrote. */
    authFile: z.string().min(1).optional(),
    /** The users who are the login's owner. */
    users: z.array(userId).default(["default"]),
  })
  .refine(({ token, authFile }) => !token !== !authFile, "Give a token, for Claude, or an authFile, for Codex");
