import { z } from "zod";
import { createKey, listKeys, revokeKey } from "../../infra/stores/keys.ts";
import { byId, page, pageQuery, userId } from "../../schema/common.ts";
import { apiKey } from "../../schema/key.ts";
import { found } from "../../schema/refusal.ts";
import { route } from "../route.ts";

export const keyRoutes = [
  route({
    method: "post",
    path: "/v1/keys",
    summary: "Create a key for a user. Only this answer shows it",
    admin: true,
    secret: true,
    body: z.strictObject({ userId, name: z.string().max(200).optional() }),
    status: 201,
    returns: apiKey.extend({ key: z.string() }),
    handle: ({ db, body }) => createKey(db.sql, body.userId, body.name),
  }),
  route({
    method: "get",
    path: "/v1/keys",
    summary: "List keys",
    admin: true,
    query: pageQuery.extend({ userId: userId.optional() }),
    returns: page(apiKey),
    handle: ({ db, query }) => listKeys(db.sql, query),
  }),
  route({
    method: "delete",
    path: "/v1/keys/{id}",
    summary: "Revoke a key",
    admin: true,
    params: byId,
    returns: apiKey,
    handle: async ({ db, params }) => found(await revokeKey(db.sql, params.id), "key", params.id),
  }),
];
