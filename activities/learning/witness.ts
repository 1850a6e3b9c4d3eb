import type { Sql } from "../../infra/postgres/connect.ts";
import { type Part, textOf } from "../../schema/message.ts";
import { redact, secretsIn, type Witness } from "./judge.ts";

export interface Spoken {
  id: string;
  turnId: string;
  role: string;
  author: string | null;
  fromSpecialist: boolean;
  parts: Part[];
  createdAt: Date;
}

/** The conversation from a depth on, oldest first, without what was rewound or forgotten. */
export const conversationFrom = (sql: Sql, sessionId: string, depth: number) => sql<Spoken[]>`
  with recursive line as (
    select id, parent_id, depth from messages where id = (select head_id from sessions where id = ${sessionId})
    union all select m.id, m.parent_id, m.depth from messages m join line on m.id = line.parent_id where m.depth >= ${depth}
  )
  select id, turn_id, role, author, from_specialist, parts, created_at from messages m
  where id = any (array(select id from line)) and turn_id is not null
    and not exists (select from forgotten_turns f where f.turn_id = m.turn_id)
  order by depth`;

/** What a model wrote for a turn has no author. */
export const isPersons = ({ role, author, fromSpecialist }: Spoken): boolean =>
  role === "user" && author !== null && !fromSpecialist;

const isOthers = (message: Spoken) =>
  message.fromSpecialist ||
  (message.role === "user" && message.author === null) ||
  (message.role !== "assistant" && message.parts.some(({ type }) => type !== "text"));

export const secretsOf = (messages: Spoken[]): string[] =>
  messages.filter(isPersons).flatMap(({ parts }) => secretsIn(textOf(parts, "\n")));

export const witnessOf = (messages: Spoken[]): Witness => ({
  said: messages.filter(isPersons).map(({ id, turnId, author, parts, createdAt }) => {
    return { messageId: id, turnId, userId: author!, text: redact(textOf(parts, "\n")), at: createdAt };
  }),
  exposed: messages.some(isOthers),
  secrets: secretsOf(messages),
});
