import { type Part, partsOf, textOf } from "../../schema/message.ts";
import type { Sql } from "../postgres/connect.ts";

/** The texts in a session's conversation that the model did not write: users' messages and search results. */
export async function urlSources(sql: Sql, sessionId: string): Promise<{ messages: string[]; searches: string[] }> {
  const rows = await sql<{ role: string; parts: Part[] }[]>`
    select 'user' as role, text_parts(prompt) as parts from tasks t join batches b on b.id = t.batch_id
    where t.session_id = ${sessionId} and b.turn_id is null
    union all select role, parts from (select * from chain(${sessionId})
      union all select * from chain((select parent_id from sessions where id = ${sessionId}))) own_and_parents
    where (role = 'user' and author is not null)
      or (role = 'tool' and parts -> 0 ->> 'name' = 'web_search' and parts -> 0 ->> 'status' = 'ok')`;
  return {
    messages: rows.filter(({ role }) => role === "user").map(({ parts }) => textOf(parts, "\n")),
    searches: rows.flatMap(({ parts }) => partsOf(parts, "tool_result").map(({ output }) => output)),
  };
}
