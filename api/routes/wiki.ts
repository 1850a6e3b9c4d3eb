import { z } from "zod";
import { deletePage, getPage, getRevision, listPages, listRevisions, writePage } from "../../activities/wiki/pages.ts";
import { requireOwner } from "../../infra/stores/sessions.ts";
import { page, pageQuery, wholeNumber } from "../../schema/common.ts";
import { inRoom } from "../../schema/learning.ts";
import { slug, wikiChange, wikiPage, wikiRevision } from "../../schema/wiki.ts";
import { ownerOf } from "../owner-of.ts";
import { type Call, route } from "../route.ts";

const params = z.object({ slug });
const onePage = { path: "/v1/wiki/{slug}", params, query: inRoom } as const;
const listQuery = pageQuery.extend(inRoom.shape);

const pageOf = async (call: Call<{ slug: string }, { roomId?: string }>) =>
  getPage(call.db.sql, await ownerOf(call, call.query), call.params.slug);

export const wikiRoutes = [
  route({
    method: "get",
    path: "/v1/wiki",
    summary: "List wiki pages",
    query: listQuery,
    returns: page(wikiPage.omit({ body: true })),
    handle: async (call) => listPages(call.db.sql, await ownerOf(call, call.query), call.query),
  }),
  route({
    method: "post",
    path: "/v1/wiki",
    summary: "Create a wiki page",
    body: wikiChange.omit({ baseRevision: true }).extend({ slug, ...inRoom.shape }),
    status: 201,
    returns: wikiPage,
    handle: async (call) =>
      writePage(call.db, await ownerOf(call, call.body), call.body.slug, { ...call.body, baseRevision: 0 }),
  }),
  route({ ...onePage, method: "get", summary: "Read a wiki page", returns: wikiPage, handle: pageOf }),
  route({
    ...onePage,
    method: "put",
    summary: "Write a new revision of a wiki page",
    body: wikiChange,
    returns: wikiPage,
    async handle(call) {
      const before = await pageOf(call);
      return writePage(call.db, { userId: call.caller.userId, roomId: before.roomId }, before.slug, call.body);
    },
  }),
  route({
    ...onePage,
    method: "delete",
    summary: "Delete a wiki page and its revisions",
    status: 204,
    async handle(call) {
      const { id, roomId } = await pageOf(call);
      const { userId } = call.caller;
      if (roomId) await requireOwner(call.db.sql, userId, roomId);
      await deletePage(call.db.sql, { userId, roomId }, id);
    },
  }),
  route({
    method: "get",
    path: "/v1/wiki/{slug}/revisions",
    summary: "List a wiki page's revisions, newest first",
    params,
    query: listQuery,
    returns: page(wikiRevision.omit({ body: true })),
    handle: async (call) => listRevisions(call.db.sql, (await pageOf(call)).id, call.query),
  }),
  route({
    method: "get",
    path: "/v1/wiki/{slug}/revisions/{revision}",
    summary: "Read one revision of a wiki page",
    params: params.extend({ revision: wholeNumber("Expected a revision's number") }),
    query: inRoom,
    returns: wikiRevision,
    handle: async (call) => getRevision(call.db.sql, (await pageOf(call)).id, call.params.revision),
  }),
];
