import { z } from "zod";
import { listRequests, type RequestFilter } from "../../infra/stores/model-requests.ts";
import type { Scope } from "../../infra/stores/scope.ts";
import { listUsage } from "../../infra/stores/usage.ts";
import { id, logQuery, page, pageQuery, userId } from "../../schema/common.ts";
import { hintFor } from "../../schema/failure.ts";
import { loggedRequest, usageQuery, usageTotal } from "../../schema/usage.ts";
import { type Call, route } from "../route.ts";

const requestQuery = logQuery.extend({
  turnId: id.optional(),
  sessionId: id.optional(),
  model: z.string().optional(),
  reason: z.string().optional(),
});

/** A provider's words can hold account names and parts of keys, so only the admin reads them. */
async function requests({ db, caller }: Call, scope: Scope, filter: RequestFilter) {
  const { items, nextCursor } = await listRequests(db.sql, scope, filter);
  const present = (item: (typeof items)[number]) =>
    caller.admin ? { ...item, hint: hintFor(item.reason) } : { ...item, error: null, hint: null };
  return { items: items.map(present), nextCursor };
}

export const usageRoutes = [
  route({
    method: "get",
    path: "/v1/model-requests",
    summary: "List upstream attempts, oldest first",
    query: requestQuery,
    returns: page(loggedRequest),
    handle: (call) => requests(call, call.caller, call.query),
  }),
  route({
    method: "get",
    path: "/v1/admin/model-requests",
    summary: "List every user's upstream attempts, oldest first",
    admin: true,
    query: requestQuery.extend({ userId: userId.optional() }),
    returns: page(loggedRequest),
    handle: (call) => requests(call, "everyone", call.query),
  }),
  route({
    method: "get",
    path: "/v1/usage",
    summary: "Total your tokens and cost by day and model",
    query: pageQuery.extend(usageQuery.shape),
    returns: page(usageTotal),
    handle: ({ db, caller, query }) => listUsage(db.sql, { ...query, userId: caller.userId }),
  }),
  route({
    method: "get",
    path: "/v1/admin/usage",
    summary: "Total tokens, cost, fallbacks and quota waits by day, user and model",
    admin: true,
    query: pageQuery.extend({ ...usageQuery.shape, userId: userId.optional() }),
    returns: page(usageTotal),
    handle: ({ db, query }) => listUsage(db.sql, query),
  }),
];
