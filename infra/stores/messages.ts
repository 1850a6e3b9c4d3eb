import type { Page, PageQuery } from "../../schema/common.ts";
import { type Message, textOf } from "../../schema/message.ts";
import { found } from "../../schema/refusal.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { one, paged, type Scope, visible } from "./scope.ts";

export type MessageRow = Omit<Message, "text">;

export const messageColumns = (
  sql: Sql,
) => sql`id, session_id, turn_id, role, model, parts, pending, parent_id, created_at,
  coalesce(author, case role when 'assistant' then (select '@' || agent from turns where id = turn_id) end) as author`;
export const withText = (row: MessageRow): Message => ({ ...row, text: textOf(row.parts) });

// Pending messages are listed after the chain, however long it grows.
const afterChain = 1e14;

export async function getMessage(sql: Sql, scope: Scope, id: string): Promise<Message> {
  const row = await one<MessageRow>(
    sql`select ${messageColumns(sql)} from messages m where id = ${id} and ${visible(sql, scope, "m.session_id")}`,
  );
  return withText(found(row, "message", id));
}

async function pageOfMessages(sql: Sql, rows: Query, query: PageQuery): Promise<Page<Message>> {
  const { items, nextCursor } = await paged<MessageRow>(sql, rows, query);
  return { items: items.map(withText), nextCursor };
}

/** The conversation, oldest first, then the messages that wait to join it. */
export function listMessages(sql: Sql, scope: Scope, sessionId: string, query: PageQuery): Promise<Page<Message>> {
  const after = query.cursor ?? 0;
  const rows = sql`
    select * from (
      select depth::bigint as ordinal, ${messageColumns(sql)}
      from chain_between(${sessionId}, ${after}::bigint + 1, ${after}::bigint + ${query.limit + 1})
      union all
      select ordinal + ${afterChain}, ${messageColumns(sql)} from messages where session_id = ${sessionId} and pending
    ) m where ${visible(sql, scope, "m.session_id")}`;
  return pageOfMessages(sql, rows, query);
}

/** Also those that are not in the conversation, because their turn was cancelled in the queue or was rewound. */
export function listEveryMessage(sql: Sql, scope: Scope, sessionId: string, query: PageQuery): Promise<Page<Message>> {
  const rows = sql`select ordinal, ${messageColumns(sql)} from messages m
    where session_id = ${sessionId} and ${visible(sql, scope, "m.session_id")}`;
  return pageOfMessages(sql, rows, query);
}
