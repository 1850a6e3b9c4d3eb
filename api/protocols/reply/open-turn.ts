import { type Db, transaction } from "../../../infra/postgres/db.ts";
import {
  type Base,
  insertReply,
  type NewReply,
  type Reply,
  requireNew,
  setTurnOptions,
} from "../../../infra/stores/replies.ts";
import type { Call } from "../../route.ts";
import { startTurn } from "../../start-turn.ts";
import { settle, type Settlement } from "./carry-on.ts";
import { importMessages, toMessages } from "./import-history.ts";
import { forkAfter, restartChat } from "./place-turn.ts";
import { createPartReader } from "./read-parts.ts";
import type { ReplyRequest } from "./request.ts";
import type { Exchange, SentPart } from "./transcript.ts";

interface Plan {
  /** The last reply that the client's history shares with a session. */
  base: Base | undefined;
  /** What that reply's turn waits for. */
  open: Settlement[];
  /** The client's exchanges after it. */
  unknown: Exchange[];
  input: SentPart[];
  /** Takes the conversation to be new without looking, and is refused if it is not. */
  assumesNew?: boolean;
}

/** Starts a turn on the conversation as the client has it. */
export async function openTurn(call: Call, request: ReplyRequest, row: NewReply, plan: Plan): Promise<Reply> {
  const { base, open } = plan;
  const { agent, model, tools, outputSchema, options = {} } = request;
  const readParts = createPartReader(call);
  const imported = await toMessages(plan.unknown, request.field, readParts);
  const parts = [...(request.page ? [request.page] : []), ...(await readParts(plan.input))];
  // A client that writes on has left its last answer behind, unless that is a background response at work.
  const abandons = base?.atHead && !base.ended && (!base.echo?.background || base.waitingFor === "answer");

  async function start(db: Db, sessionId: string | undefined): Promise<Reply> {
    const { sql } = db;
    const alongside = (ids: { sessionId: string; messageId: string }) => {
      const turn = sql`select turn_id from messages where id = ${ids.messageId}`;
      const queued = sql`select sequence - 1 from events
        where session_id = t.session_id and turn_id = t.id and type = 'turn.queued' order by sequence desc limit 1`;
      const hasOptions = Object.values(options).some((value) => value !== undefined);
      return {
        before: plan.assumesNew
          ? requireNew(sql, row, agent)
          : importMessages(sql, ids.sessionId, row.userId, imported),
        after: [insertReply(sql, row, turn, queued), ...(hasOptions ? [setTurnOptions(sql, turn, options)] : [])],
      };
    };
    const mode = abandons ? "interrupt" : "queue";
    const turn = { sessionId, parts, agent, model, tools, outputSchema, mode, alongside } as const;
    const started = await startTurn({ ...call, db }, turn);
    return { ...started, id: row.id, echo: row.echo, created: Math.floor(Date.now() / 1000) };
  }

  if (plan.assumesNew) return start(call.db, undefined);
  if (!base) return start(call.db, await restartChat(call.db, row.userId, request));
  if (base.atHead && !open.some(({ answer }) => answer)) return start(call.db, base.sessionId);
  return transaction(call.db, async (db) => {
    await settle({ ...call, db }, request, open);
    return start(db, base.atHead ? base.sessionId : await forkAfter(db, row.userId, request, base));
  });
}
