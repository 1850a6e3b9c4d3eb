import type { Query, Sql } from "../postgres/connect.ts";

export interface EngineThread {
  /** How many of the conversation's messages it holds. */
  messages: number;
  digest: string;
  content: string;
}

export const readThread = (sql: Sql, sessionId: string): Query<EngineThread> => sql`
  select messages, digest, content from engine_threads where session_id = ${sessionId}`;

export const saveThread = (sql: Sql, sessionId: string, { messages, digest, content }: EngineThread): Query => sql`
  insert into engine_threads select id, ${messages}, ${digest}, ${content} from sessions where id = ${sessionId}
  on conflict (session_id) do update
  set messages = excluded.messages, digest = excluded.digest, content = excluded.content`;

/** Gives the runtime to the turn that a message has just queued. A steer leaves the running turn's as it is. */
export const setRuntime = (sql: Sql, messageId: string, runtime: string): Query => sql`
  update turns set runtime = ${runtime} where id = (select turn_id from messages where id = ${messageId} and not steer)`;
