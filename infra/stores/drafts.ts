import type { Draft } from "../../schema/routing.ts";
import type { Query, Sql } from "../postgres/connect.ts";

export type StoredDraft = Draft & { member: number };

export const readDrafts = (sql: Sql, turnId: string): Query<StoredDraft> =>
  sql`select member, model, text, reason from drafts where turn_id = ${turnId} order by member`;

/** The first outcome stands. None is taken once the turn has ended or its session is gone. */
export const insertDraft = (sql: Sql, turnId: string, { member, model, text, reason }: StoredDraft): Query => sql`
  insert into drafts (turn_id, member, model, text, reason)
  select id, ${member}, ${model}, ${text}, ${reason} from turns where id = ${turnId} and active
  on conflict do nothing`;
