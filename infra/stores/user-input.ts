import type { Part } from "../../schema/message.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import type { Query, Sql } from "../postgres/connect.ts";

/** What users have sent to a turn. */
export const userInput = (sql: Sql, { sessionId, turnId }: TurnRef): Query<{ parts: Part[] }> =>
  sql`select parts from messages
    where session_id = ${sessionId} and turn_id = ${turnId} and role = 'user' and author is not null`;
