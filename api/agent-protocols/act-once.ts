// A request that comes again with its key does nothing new, and gets its turn as that now stands.
import { hash } from "node:crypto";
import { keepAnswer, once } from "../../infra/stores/idempotency.ts";
import { type NewTurn, startTurn } from "../start-turn.ts";
import type { Call } from "../route.ts";
import { type TurnView, viewTurn } from "./turn-view.ts";

interface Repeatable {
  key: string;
  /** What must be the same in a repeat. */
  identity: unknown;
}

const stored = ({ caller }: Call, { key, identity }: Repeatable) => ({
  userId: caller.userId,
  key: `agent-protocol:${hash("sha256", key)}`,
  identity: JSON.stringify(identity),
});

/** `work` gives the id of the turn that it acted on. */
export const actOnce = async (call: Call, request: Repeatable, work: (call: Call) => Promise<string>) =>
  viewTurn(call, await once(call.db, stored(call, request), (db) => work({ ...call, db })));

/** The key is written with the message, so a first request costs no further round trip. */
export async function startOnce(call: Call, { key, identity }: Partial<Repeatable>, turn: NewTurn): Promise<TurnView> {
  const { sql } = call.db;
  const alongside: NewTurn["alongside"] = ({ messageId }) => {
    const turnId = sql`select turn_id from messages where id = ${messageId}`;
    return { before: [], after: key ? [keepAnswer(sql, stored(call, { key, identity }), turnId)] : [] };
  };
  try {
    return { ...(await startTurn(call, { ...turn, alongside })), status: "queued", text: "", error: null, pending: [] };
  } catch (error) {
    if (!key) throw error;
    return actOnce(call, { key, identity }, () => Promise.reject(error as Error));
  }
}
