import { z } from "zod";
import { listSuspensions, restore, suspend, unfinishedTurns } from "../../infra/stores/suspensions.ts";
import { cancelTurn } from "../../infra/stores/turn-control.ts";
import { page, pageQuery, userId } from "../../schema/common.ts";
import { found } from "../../schema/refusal.ts";
import { suspension } from "../../schema/usage.ts";
import { route } from "../route.ts";

const params = z.object({ userId });

export const suspensionRoutes = [
  route({
    method: "get",
    path: "/v1/admin/suspensions",
    summary: "List suspended users",
    admin: true,
    query: pageQuery,
    returns: page(suspension),
    handle: ({ db, query }) => listSuspensions(db.sql, query),
  }),
  route({
    method: "put",
    path: "/v1/admin/suspensions/{userId}",
    summary: "Suspend a user: their turns are cancelled and their messages refused",
    admin: true,
    params,
    body: z.strictObject({ note: z.string().max(1000).optional() }),
    returns: suspension,
    async handle({ db, params: user, body }) {
      const [suspended] = await suspend(db.sql, user.userId, body.note);
      for (const turn of await unfinishedTurns(db.sql, user.userId)) await cancelTurn(db, turn);
      return suspended;
    },
  }),
  route({
    method: "delete",
    path: "/v1/admin/suspensions/{userId}",
    summary: "End a user's suspension",
    admin: true,
    params,
    returns: suspension,
    handle: async ({ db, params: user }) =>
      found((await restore(db.sql, user.userId))[0], "suspended user", user.userId),
  }),
];
