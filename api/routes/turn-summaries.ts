import { listTurnSummaries, listWaits } from "../../infra/stores/turn-summaries.ts";
import { getTurn } from "../../infra/stores/turns.ts";
import { byId, id, page, pageQuery } from "../../schema/common.ts";
import { turnSummary, turnWait } from "../../schema/turn-summary.ts";
import { turnStatus } from "../../schema/turn.ts";
import { route } from "../route.ts";

export const turnSummaryRoutes = [
  route({
    method: "get",
    path: "/v1/turns",
    summary: "List the turns that you have started, with their cost, newest first",
    query: pageQuery.extend({ status: turnStatus.optional(), sessionId: id.optional() }),
    returns: page(turnSummary),
    handle: ({ db, caller, query }) => listTurnSummaries(db.sql, caller.userId, query),
  }),
  route({
    method: "get",
    path: "/v1/turns/{id}/waits",
    summary: "List what a turn has waited for, oldest first",
    params: byId,
    query: pageQuery,
    returns: page(turnWait),
    handle: async ({ db, caller, params, query }) => listWaits(db.sql, await getTurn(db.sql, caller, params.id), query),
  }),
];
