import { z } from "zod";
import { readItem } from "../../activities/memory/read-item.ts";
import { searchSessions } from "../../activities/memory/search-sessions.ts";
import { searchAfresh } from "../../activities/memory/search.ts";
import { callerViewer } from "../../infra/stores/viewers.ts";
import { id } from "../../schema/common.ts";
import { contextHit, contextItem } from "../../schema/context.ts";
import { historyHit, reference, searchQuery, sourceList } from "../../schema/memory.ts";
import { type Call, route } from "../route.ts";

const viewerOf = ({ db, caller, query }: Call<unknown, { sessionId?: string }>) =>
  callerViewer(db.sql, caller.userId, query.sessionId);

export const contextRoutes = [
  route({
    method: "get",
    path: "/v1/context/search",
    summary: "Search every source, as an agent does",
    query: searchQuery.extend({ sources: sourceList.optional() }),
    returns: z.object({ items: z.array(contextHit) }),
    async handle(call) {
      const { q, limit, sources } = call.query;
      return { items: await searchAfresh(call, await viewerOf(call), { query: q, limit, sources }) };
    },
  }),
  route({
    method: "get",
    path: "/v1/context/item",
    summary: "Read an item of any source by its reference, such as a passage that an agent cited",
    query: z.object({ ref: reference, sessionId: searchQuery.shape.sessionId }),
    returns: contextItem.extend({ previous: z.string().nullable(), next: z.string().nullable() }),
    handle: async (call) => readItem(call, await viewerOf(call), call.query.ref),
  }),
  route({
    method: "get",
    path: "/v1/history/search",
    summary: "Search the user's sessions and rooms, giving the best passage of each",
    query: searchQuery.extend({ sessionId: id.optional().describe("Give the best passages of this one session.") }),
    returns: z.object({ items: z.array(historyHit) }),
    handle: async (call) => ({ items: await searchSessions(call, call.caller.userId, call.query) }),
  }),
];
