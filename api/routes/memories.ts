import { z } from "zod";
import { forgetMemory } from "../../activities/learning/forget-memory.ts";
import { searchAfresh } from "../../activities/memory/search.ts";
import { addMemories, correctMemory, getMemory, listMemories, openTo } from "../../infra/stores/memories.ts";
import { callerViewer } from "../../infra/stores/viewers.ts";
import { byId, id, page, pageQuery } from "../../schema/common.ts";
import { contextHit, contextItem } from "../../schema/context.ts";
import { newMemories, newMemory, roomId, searchQuery } from "../../schema/memory.ts";
import { ownerOf } from "../owner-of.ts";
import { type Call, route } from "../route.ts";

const allowed = ({ db, caller }: Call) => openTo(db.sql, caller.userId);

export const memoryRoutes = [
  route({
    method: "post",
    path: "/v1/memories",
    summary: "Store memory items in the order given. They can be searched when it returns",
    body: newMemories,
    status: 201,
    returns: z.object({ items: z.array(z.object({ id })) }),
    handle: async (call) => ({
      items: await addMemories(call.db, await ownerOf(call, call.body), call.body.items),
    }),
  }),
  route({
    method: "get",
    path: "/v1/memories",
    summary: "List memory items, newest first",
    query: pageQuery.extend({ roomId }),
    returns: page(contextItem),
    handle: async (call) => listMemories(call.db.sql, await ownerOf(call, call.query), call.query),
  }),
  route({
    method: "get",
    path: "/v1/memories/search",
    summary: "Search memory items and memory files, best first",
    query: searchQuery,
    returns: z.object({ items: z.array(contextHit) }),
    async handle(call) {
      const { q, limit, sessionId } = call.query;
      const viewer = await callerViewer(call.db.sql, call.caller.userId, sessionId);
      return { items: await searchAfresh(call, viewer, { query: q, limit, sources: ["memory"] }) };
    },
  }),
  route({
    method: "get",
    path: "/v1/memories/{id}",
    summary: "Read a memory item",
    params: byId,
    returns: contextItem,
    handle: (call) => getMemory(call.db.sql, allowed(call), call.params.id),
  }),
  route({
    method: "patch",
    path: "/v1/memories/{id}",
    summary: "Correct a memory item",
    params: byId,
    body: newMemory.partial(),
    returns: contextItem,
    handle: (call) => correctMemory(call.db, allowed(call), call.params.id, call.body),
  }),
  route({
    method: "delete",
    path: "/v1/memories/{id}",
    summary: "Forget a memory item",
    params: byId,
    status: 204,
    handle: (call) => forgetMemory(call.db, allowed(call), call.params.id),
  }),
];
