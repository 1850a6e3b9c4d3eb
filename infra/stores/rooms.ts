// A room is a session that has a list of specialists, a workspace of its own and, usually, members.
import type { Page, PageQuery } from "../../schema/common.ts";
import { found } from "../../schema/refusal.ts";
import type { Room, RoomChange } from "../../schema/room.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { changeSession, type Db } from "../postgres/db.ts";
import { one, paged, type Scope, visible } from "./scope.ts";

const rooms = (sql: Sql, scope: Scope) => sql`
  select ordinal, id, user_id as owner, title, specialists,
    array(select user_id from session_members where session_id = s.id order by user_id) as members
  from sessions s where specialists is not null and ${visible(sql, scope, "s.id")}`;

export const getRoom = async (sql: Sql, scope: Scope, id: string): Promise<Room> =>
  found(await one<Room>(sql`${rooms(sql, scope)} and id = ${id}`), "room", id);

export const listRooms = (sql: Sql, scope: Scope, query: PageQuery): Promise<Page<Room>> =>
  paged(sql, rooms(sql, scope), query, "newest first");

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

/** Also makes the streams of those who are no longer members end. */
export async function changeRoom(db: Db, id: string, queries: Query[]): Promise<void> {
  await changeSession(db, { sessionId: id }, [...queries, db.sql`select append_event(${id}, null, 'room.changed')`]);
}

export const removeMember = (sql: Sql, id: string, userId: string): Query =>
  sql`delete from session_members where session_id = ${id} and user_id = ${userId}`;
