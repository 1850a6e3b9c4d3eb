import { randomUUID } from "node:crypto";
import { checkReferences } from "../../activities/output/structured.ts";
import { vetSettings } from "../../activities/permissions/session-settings.ts";
import { admit, type Input } from "../../infra/stores/turn-control.ts";
import { checkTurnAgent } from "../change-settings.ts";
import { checkChoices } from "../check-choices.ts";
import type { Call } from "../route.ts";
import type { TurnCursor } from "./follow-turn.ts";

export interface NewTurn extends Pick<Input, "parts" | "agent" | "model" | "tools" | "alongside"> {
  /** Without it, a new session is made. */
  sessionId?: string;
  mode?: Exclude<Input["mode"], "store">;
  outputSchema?: Record<string, unknown>;
}

/** How a protocol admits a user's message: with the native API's checks, in one transaction. */
export async function startTurn(call: Call, turn: NewTurn): Promise<TurnCursor & { messageId: string }> {
  const { db, config, caller } = call;
  const { sessionId, agent, model, mode = "queue" } = turn;
  checkChoices(call, { agent, model });
  await checkReferences(turn.outputSchema);
  if (sessionId) await checkTurnAgent(call, sessionId, agent);
  const admitted = await admit(db, {
    ...turn,
    sessionId: sessionId ?? randomUUID(),
    newSession: sessionId ? undefined : vetSettings(config.current, caller, { agent, model }),
    userId: caller.userId,
    isPublic: !!caller.token,
    role: "user",
    mode,
    maxQueued: config.current.limits.maxQueuedMessages,
  });
  return { ...admitted, turnId: admitted.turnId! };
}
