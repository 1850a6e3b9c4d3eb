import { type Todo, todoList } from "../../schema/todo.ts";
import type { Sql } from "../postgres/connect.ts";
import { requireSession, type Scope } from "./scope.ts";

const messagesTried = 50;

/** The list that the latest valid `todo_write` call on the session's chain gave. */
export async function currentTodos(sql: Sql, scope: Scope, sessionId: string): Promise<Todo[]> {
  const [, calls] = await sql.batch([
    requireSession(sql, scope, sessionId),
    sql<{ input: unknown }[]>`
      select part -> 'input' as input
      from (
        select depth, parts from messages m where session_id = ${sessionId} and role = 'assistant' and writes_todos(parts)
          and depth is not null and id = (select id from chain_between(${sessionId}, m.depth, m.depth))
        order by depth desc limit ${messagesTried}
      ) m, json_array_elements(m.parts) with ordinality as p (part, place)
      where part ->> 'type' = 'tool_call' and part ->> 'name' = 'todo_write'
      order by m.depth desc, place desc`,
  ]);
  return (
    calls
      .values()
      .map(({ input }) => todoList.safeParse(input).data)
      .find(Boolean)?.todos ?? []
  );
}
