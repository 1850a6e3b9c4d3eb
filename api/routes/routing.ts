import { z } from "zod";
import { readDrafts } from "../../infra/stores/drafts.ts";
import { compareAdvice, listDecisions } from "../../infra/stores/route-decisions.ts";
import { getTurn } from "../../infra/stores/turns.ts";
import { byId, id, logQuery, page } from "../../schema/common.ts";
import { duration } from "../../schema/duration.ts";
import { draft, routeDecision, routingReport } from "../../schema/routing.ts";
import { route } from "../route.ts";

export const routingRoutes = [
  route({
    method: "get",
    path: "/v1/admin/routing/decisions",
    summary: "List adaptive routing's decisions, each with its outcome",
    admin: true,
    query: logQuery.extend({ turnId: id.optional(), sessionId: id.optional() }),
    returns: page(routeDecision),
    handle: ({ db, query }) => listDecisions(db.sql, query),
  }),
  route({
    method: "get",
    path: "/v1/admin/routing/report",
    summary: "Compare adaptive routing's advice with what ran",
    admin: true,
    query: z.object({ since: duration.prefault("1d") }),
    returns: routingReport,
    handle: async ({ db, query }) => ({ items: await compareAdvice(db.sql, query.since) }),
  }),
  route({
    method: "get",
    path: "/v1/turns/{id}/drafts",
    summary: "List what the members of a turn's mixture wrote",
    params: byId,
    returns: page(draft),
    async handle({ db, caller, params }) {
      await getTurn(db.sql, caller, params.id);
      const drafts = await readDrafts(db.sql, params.id);
      return { items: drafts.map(({ member: _, ...item }) => item), nextCursor: null };
    },
  }),
];
