import { answerApproval, getApproval, listApprovals } from "../../infra/stores/approvals.ts";
import { approval, approvalAnswer, approvalStatus } from "../../schema/approval.ts";
import { byId, id, page, pageQuery } from "../../schema/common.ts";
import { route } from "../route.ts";

export const approvalRoutes = [
  route({
    method: "get",
    path: "/v1/approvals",
    summary: "List approvals, oldest first",
    query: pageQuery.extend({ status: approvalStatus.optional(), sessionId: id.optional() }),
    returns: page(approval),
    handle: ({ db, caller, query }) => listApprovals(db.sql, caller, query),
  }),
  route({
    method: "get",
    path: "/v1/approvals/{id}",
    summary: "Read an approval",
    params: byId,
    returns: approval,
    handle: ({ db, caller, params }) => getApproval(db.sql, caller, params.id),
  }),
  route({
    method: "post",
    path: "/v1/approvals/{id}",
    summary: "Allow or deny a tool call",
    params: byId,
    body: approvalAnswer,
    returns: approval,
    handle: ({ db, caller, params, body }) => answerApproval(db, caller.userId, params.id, body),
  }),
];
