import { cleanText } from "../../schema/clean.ts";
import { changeSession, type Db } from "../postgres/db.ts";

/** Shows a piece of a running call's output. Does nothing once the call has its result. */
export async function appendToolOutput(db: Db, sessionId: string, callId: string, text: string): Promise<void> {
  await changeSession(db, { sessionId }, [
    db.sql`
      select append_event(session_id, turn_id, 'tool.output',
        json_build_object('callId', id, 'name', name, 'text', ${cleanText(text)}::text))
      from tool_calls where id = ${callId} and status = 'running'`,
  ]);
}
