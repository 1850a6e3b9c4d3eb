// The short activities of a turn. Each is safe to run twice.
import { hash } from "node:crypto";
import { log } from "../../infra/log.ts";
import { settleApprovals } from "../../infra/stores/approvals.ts";
import { once } from "../../infra/stores/idempotency.ts";
import { admit, cancelTurn, failTurn } from "../../infra/stores/turn-control.ts";
import { turnState } from "../../infra/stores/turn-state.ts";
import { cleanText } from "../../schema/clean.ts";
import type { SendMode } from "../../schema/message.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import type { Dependencies } from "../dependencies.ts";
import { outcomeOf } from "./outcome.ts";

export const bookkeeping = ({ db }: Dependencies) => ({
  checkApprovals: async (turn: TurnRef) => outcomeOf(await settleApprovals(db, turn)),

  cancelTurn: (turn: TurnRef) => cancelTurn(db, turn, { signal: false }),

  async failTurn({ reason, message, ...turn }: TurnRef & { reason: string; message: string }) {
    if (await failTurn(db, turn, { reason, message })) log.warn({ ...turn, status: "failed", reason }, "turn ended");
    return outcomeOf((await turnState(db.sql, turn))[0]);
  },

  /** Turns an operator's signal into a message. `number` counts such signals, so a reset does not store one twice. */
  async admitSignal({ text, mode, number, ...turn }: TurnRef & { text: string; mode: SendMode; number: number }) {
    const [state] = await turnState(db.sql, turn);
    if (!state || state.task) return;
    const { sessionId, userId } = state;
    const key = `signal/${turn.turnId}/${number}/${hash("sha256", mode + text)}`;
    const parts = [{ type: "text" as const, text: cleanText(text) }];
    // An operator is not held to the queue's limit: there is no way to tell them of a refusal.
    await once(db, { userId, key, identity: key }, (tx) =>
      admit(tx, { sessionId, userId, role: "user", parts, mode, maxQueued: 2 ** 31 - 1 }),
    );
  },
});
