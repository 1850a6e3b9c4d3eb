import { randomUUID } from "node:crypto";
import { checkReferences } from "../activities/output/structured.ts";
import { vetSettings } from "../activities/permissions/session-settings.ts";
import { admit, type Input } from "../infra/stores/turn-control.ts";
import type { NewSessionFields } from "../schema/session.ts";
import { checkTurnAgent } from "./change-settings.ts";
import { checkChoices } from "./check-choices.ts";
import { checkWorkspace } from "./check-workspace.ts";
import type { Call } from "./route.ts";
import type { TurnCursor } from "./follow-turn.ts";

type Chosen = "agent" | "model" | "runtime" | "tools" | "instructions" | "memory";

export interface NewTurn
  extends Pick<Input, "parts" | "alongside" | Chosen>, Pick<NewSessionFields, "locale" | "workspace"> {
  /** Without it, a new session is made, with the `locale` and `workspace`. */
  sessionId?: string;
  mode?: Exclude<Input["mode"], "store">;
  outputSchema?: Record<string, unknown>;
}

/** Checks and admits a user's message for a turn that the caller will follow, in one transaction. */
export async function startTurn(call: Call, turn: NewTurn): Promise<TurnCursor & { messageId: string }> {
  const { db, config, caller } = call;
  const { sessionId, agent, model, runtime, locale, mode = "queue" } = turn;
  checkChoices(call, { agent, model, runtime });
  await checkReferences(turn.outputSchema);
  if (sessionId) await checkTurnAgent(call, sessionId, agent);
  const settings = { agent, model, runtime, locale, workspace: checkWorkspace(call, turn.workspace) };
  const admitted = await admit(db, {
    ...turn,
    sessionId: sessionId ?? randomUUID(),
    newSession: sessionId ? undefined : vetSettings(config.current, caller, settings),
    userId: caller.userId,
    isPublic: !!caller.token,
    role: "user",
    mode,
    maxQueued: config.current.limits.maxQueuedMessages,
  });
  return { ...admitted, turnId: admitted.turnId! };
}
