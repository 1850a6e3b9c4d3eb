import { z } from "zod";
import { getEntity, listClaims, listEntities, naming, neighbours } from "../../activities/knowledge/graph.ts";
import { forget } from "../../activities/learning/forget.ts";
import { asClaim } from "../../activities/learning/record.ts";
import { state } from "../../activities/learning/review.ts";
import { requireOwner } from "../../infra/stores/sessions.ts";
import { byId, instant, page, pageQuery, wholeNumber } from "../../schema/common.ts";
import { claim, entity, inRoom, learning, neighbourhood } from "../../schema/learning.ts";
import { ownerOf } from "../owner-of.ts";
import { route } from "../route.ts";

const name = claim.shape.object.optional();
const listQuery = pageQuery.extend(inRoom.shape);

export const knowledgeRoutes = [
  route({
    method: "get",
    path: "/v1/claims",
    summary: "List the claims that hold now, or that held at a time, newest first",
    query: listQuery.extend({ entity: name, predicate: name, at: instant.optional() }),
    returns: page(learning),
    handle: async (call) => listClaims(call.db.sql, await ownerOf(call, call.query), call.query),
  }),
  route({
    method: "post",
    path: "/v1/claims",
    summary: "State a claim, which supersedes an older one with its subject and predicate",
    body: z
      .strictObject({
        ...claim.shape,
        ...inRoom.shape,
        validFrom: instant.refine((date) => date <= new Date(), "Must not be in the future").optional(),
        validTo: instant.optional(),
      })
      .refine(({ validFrom, validTo }) => !validFrom || !validTo || validFrom < validTo, {
        path: ["validTo"],
        error: "Must be after validFrom",
      }),
    status: 201,
    returns: learning,
    async handle(call) {
      const { roomId, validFrom, validTo, ...fields } = call.body;
      return state(call, { ...asClaim(fields), validFrom, validTo, ...(await ownerOf(call, { roomId })) });
    },
  }),
  route({
    method: "get",
    path: "/v1/entities",
    summary: "List the entities that claims name",
    query: listQuery.extend({ name }),
    returns: page(entity),
    handle: async (call) => listEntities(call.db.sql, await ownerOf(call, call.query), call.query),
  }),
  route({
    method: "get",
    path: "/v1/entities/{id}/neighbours",
    summary: "Read an entity with its claims, and walk them to other entities",
    params: byId,
    query: z.object({ depth: wholeNumber("Expected a whole number").pipe(z.int().min(1).max(3)).default(1) }),
    returns: neighbourhood,
    async handle({ db: { sql }, caller: { userId }, params, query }) {
      const start = await getEntity(sql, userId, params.id);
      return neighbours(sql, { userId, roomId: start.roomId }, start.name, query.depth);
    },
  }),
  route({
    method: "delete",
    path: "/v1/entities/{id}",
    summary: "Forget an entity and every claim that names it",
    params: byId,
    status: 204,
    async handle({ db, caller: { userId }, params }) {
      const { roomId, name: named } = await getEntity(db.sql, userId, params.id);
      if (roomId) await requireOwner(db.sql, userId, roomId);
      await forget(db, { userId, roomId }, naming(db.sql, [named]));
    },
  }),
];
