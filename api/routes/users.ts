import { z } from "zod";
import type { Sql } from "../../infra/postgres/connect.ts";
import { one, paged } from "../../infra/stores/scope.ts";
import { suspend } from "../../infra/stores/suspensions.ts";
import { page, pageQuery, time, userId } from "../../schema/common.ts";
import { found } from "../../schema/refusal.ts";
import { route } from "../route.ts";

const user = z.object({ id: userId, deleting: z.boolean(), createdAt: time }).meta({ id: "User" });
const oneUser = { path: "/v1/admin/users/{id}" as const, admin: true, params: z.object({ id: userId }), returns: user };

const users = (sql: Sql) =>
  sql`select ordinal, id, exists (select from user_deletions d where d.id = u.id) as deleting, created_at from users u`;
const getUser = async (sql: Sql, id: string) => found(await one(sql`${users(sql)} where id = ${id}`), "user", id);

export const userRoutes = [
  route({
    method: "get",
    path: "/v1/admin/users",
    summary: "List users, oldest first",
    admin: true,
    query: pageQuery,
    returns: page(user),
    handle: ({ db: { sql }, query }) => paged(sql, users(sql), query),
  }),
  route({
    ...oneUser,
    method: "get",
    summary: "Read a user. Once their deletion has finished, this is a 404",
    handle: ({ db, params }) => getUser(db.sql, params.id),
  }),
  route({
    ...oneUser,
    method: "delete",
    summary: "Delete a user and everything of theirs. Their keys stop at once, and a worker does the rest",
    status: 202,
    async handle({ db: { sql }, params: { id } }) {
      const before = await getUser(sql, id);
      await sql.batch([
        suspend(sql, id, "Being deleted"),
        sql`delete from api_keys where user_id = ${id}`,
        sql`insert into user_deletions (id) values (${id}) on conflict do nothing`,
      ]);
      return { ...before, deleting: true };
    },
  }),
];
