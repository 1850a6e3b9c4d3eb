// A room is a session that has a list of specialists, a workspace of its own and, usually, members.
import type { Page, PageQuery } from "../../schema/common.ts";
import { found } from "../../schema/refusal.ts";
import type { Room, RoomChange } from "../../schema/room.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { changeSession, type Db } from "../postgres/db.ts";
import { wakeStopped } from "./batch-control.ts";
import { ownAndJoined } from "./in-sight.ts";
import { one, paged, type Scope, visible } from "./scope.ts";
import { cancelTurn } from "./turn-control.ts";

const rooms = (sql: Sql, scope: Scope) => sql`
  select ordinal, id, user_id as owner, coalesce(title, auto_title) as title, specialists,
    array(select user_id from session_members where session_id = s.id order by user_id) as members
  from sessions s where specialists is not null and ${visible(sql, scope, "s.id")}`;

export const getRoom = async (sql: Sql, scope: Scope, id: string): Promise<Room> =>
  found(await one<Room>(sql`${rooms(sql, scope)} and id = ${id}`), "room", id);

export const listRooms = (sql: Sql, scope: Scope, query: PageQuery): Promise<Page<Room>> =>
  paged(sql, ownAndJoined(sql, scope, rooms(sql, scope)), query, "newest first");

/** Replaces the lists that are given. A member need not have used Perdure yet. */
export const setCompany = (sql: Sql, id: string, { members, specialists }: RoomChange): Query[] => [
  ...(specialists
    ? [sql`update sessions set specialists = ${[...new Set(specialists)]}::text[] where id = ${id}`]
    : []),
  ...(members
    ? [
        sql`insert into users (id) select unnest(${members}::text[]) order by 1 on conflict do nothing`,
        sql`delete from session_members where session_id = ${id}`,
        sql`insert into session_members select distinct id, member from sessions, unnest(${members}::text[]) member
          where id = ${id} and member <> user_id`,
      ]
    : []),
];

/** Also ends the streams, turns, batches and deliveries of those who are no longer members. */
export async function changeRoom(db: Db, id: string, queries: Query[]): Promise<void> {
  const results = await changeSession(db, { sessionId: id, movesTurns: true }, [
    ...queries,
    db.sql`select append_event(${id}, null, 'room.changed')`,
    db.sql`select dismiss_former_members(${id}) as turn_id`,
  ]);
  wakeStopped(db, id);
  // It is cancelled already. This tells its workflow.
  for (const { turnId } of results.at(-1) as { turnId: string }[]) await cancelTurn(db, { sessionId: id, turnId });
}

export const removeMember = (sql: Sql, id: string, userId: string): Query =>
  sql`delete from session_members where session_id = ${id} and user_id = ${userId}`;
