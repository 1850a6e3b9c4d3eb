import { type Part, partsOf, textOf } from "../../schema/message.ts";
import type { Sql } from "../postgres/connect.ts";

/** The texts in a session's conversation that the model did not write: users' messages and search results. */
export async function urlSources(sql: Sql, sessionId: string): Promise<{ messages: string[]; searches: string[] }> {
  const rows = await sql<{ role: string; parts: Part[] }[]>`
    select role, parts from chain(${sessionId})
    where (role = 'user' and author is not null)
      or (role = 'tool' and parts -> 0 ->> 'name' = 'web_search' and parts -> 0 ->> 'status' = 'ok')`;
  return {
    messages: rows.filter(({ role }) => role === "user").map(({ parts }) => textOf(parts, "\n")),
    searches: rows.flatMap(({ parts }) => partsOf(parts, "tool_result").map(({ output }) => output)),
  };
}
