import type { Message } from "../../schema/message.ts";
import { changeSession, type Db } from "../postgres/db.ts";

/** Takes a message out of the queue and steers the active turn with it. Returns that turn's id. */
export async function steerWithQueued(db: Db, { id: messageId, sessionId }: Message): Promise<string> {
  const [[row]] = await changeSession(db, { sessionId, movesTurns: true }, [
    db.sql<{ turnId: string }[]>`select steer_with(${sessionId}, ${messageId}) as turn_id`,
  ]);
  const { turnId } = row!;
  db.afterCommit(() => void db.dispatcher.signal(turnId, "steer", { messageId }));
  return turnId;
}
