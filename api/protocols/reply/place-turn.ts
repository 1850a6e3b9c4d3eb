// Which session a conversation's next turn runs in.
import { randomUUID } from "node:crypto";
import { changeSession, type Db } from "../../../infra/postgres/db.ts";
import { type Base, chatOrigin, latestInChat } from "../../../infra/stores/replies.ts";
import { forkSession } from "../../../infra/stores/rewinds.ts";
import { cancelTurn } from "../../../infra/stores/turn-control.ts";
import { Refusal } from "../../../schema/refusal.ts";
import type { ReplyRequest } from "./request.ts";

/** An edit or a regeneration leaves the chat's running answer without a reader. */
async function dropRunning(db: Db, userId: string, chat: string, agent: string): Promise<void> {
  const latest = await latestInChat(db.sql, userId, chat, agent);
  if (latest && !latest.ended) await cancelTurn(db, latest);
}

export async function forkAfter(db: Db, userId: string, { chat, agent }: ReplyRequest, base: Base): Promise<string> {
  if (!base.ended) throw new Refusal(409, "turn_active", "Another request has just gone on from the same answer.");
  if (chat) await dropRunning(db, userId, chat, agent);
  return forkSession(db, base.sessionId, { turnId: base.turnId, at: "end" });
}

/** For a history that matches no reply. A chat keeps its settings and its workspace. Nothing means a new session. */
export async function restartChat(db: Db, userId: string, { chat, agent }: ReplyRequest): Promise<string | undefined> {
  const { sql } = db;
  if (!chat) return undefined;
  const origin = await chatOrigin(sql, userId, chat, agent);
  // A new session would silently lack that one's mode and context.
  if (origin?.fits === false) {
    throw new Refusal(
      400,
      "invalid_request",
      `The chat's id names a room, or a session whose agent is not "${agent}".`,
    );
  }
  if (!origin?.turnId) return origin?.sessionId;
  await dropRunning(db, userId, chat, agent);
  const fork = randomUUID();
  await changeSession(db, { sessionId: origin.sessionId }, [
    sql`select fork_session(${origin.sessionId}, ${fork}, (select parent_id from messages
      where session_id = ${origin.sessionId} and turn_id = ${origin.turnId} order by depth limit 1), null)`,
  ]);
  return fork;
}
