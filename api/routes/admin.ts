import { listApprovals } from "../../infra/stores/approvals.ts";
import { listToolCalls } from "../../infra/stores/tool-calls.ts";
import { resumeTurn } from "../../infra/stores/turn-control.ts";
import { getTurn, listTurns } from "../../infra/stores/turns.ts";
import { approval, approvalStatus } from "../../schema/approval.ts";
import { byId, page, pageQuery } from "../../schema/common.ts";
import { duration } from "../../schema/duration.ts";
import { toolCall, turn, turnStatus } from "../../schema/turn.ts";
import { route } from "../route.ts";
import { presentTurn, presentTurns } from "./turns.ts";

const byAge = pageQuery.extend({ olderThan: duration.optional() });

export const adminRoutes = [
  route({
    method: "get",
    path: "/v1/admin/turns",
    summary: "List every user's turns by status and age",
    admin: true,
    query: byAge.extend({ status: turnStatus.optional() }),
    returns: page(turn),
    handle: async ({ db, query, temporal }) => presentTurns(temporal, await listTurns(db.sql, "everyone", query)),
  }),
  route({
    method: "get",
    path: "/v1/admin/approvals",
    summary: "List every user's approvals by status and age",
    admin: true,
    query: byAge.extend({ status: approvalStatus.optional(), approver: approval.shape.approver.optional() }),
    returns: page(approval),
    handle: ({ db, query }) => listApprovals(db.sql, "everyone", query),
  }),
  route({
    method: "get",
    path: "/v1/admin/tool-calls",
    summary: "List every user's tool calls by status and age",
    admin: true,
    query: byAge.extend({ status: toolCall.shape.status.optional() }),
    returns: page(toolCall),
    handle: ({ db, query }) => listToolCalls(db.sql, "everyone", query),
  }),
  route({
    method: "post",
    path: "/v1/admin/turns/{id}/resume",
    summary: "Carry a failed turn on from its journal, as a new turn",
    admin: true,
    params: byId,
    status: 202,
    returns: turn,
    async handle({ db, params, temporal }) {
      const { sessionId } = await getTurn(db.sql, "everyone", params.id);
      const id = await resumeTurn(db, { sessionId, turnId: params.id });
      return presentTurn(temporal, await getTurn(db.sql, "everyone", id));
    },
  }),
];
