import { z } from "zod";
import { answerApproval, needsAdmin } from "../../activities/permissions/answer-approval.ts";
import { approvalOfToken, approvalToken } from "../../activities/permissions/approval-token.ts";
import { getApproval, listApprovals } from "../../infra/stores/approvals.ts";
import type { Scope } from "../../infra/stores/scope.ts";
import {
  approval,
  type ApprovalAnswer,
  approvalAnswer,
  approvalKind,
  approvalLink,
  approvalStatus,
} from "../../schema/approval.ts";
import { byId, id, logQuery, page } from "../../schema/common.ts";
import { found, Refusal } from "../../schema/refusal.ts";
import { approvalPage } from "../approval-page.ts";
import { linkBase } from "../link-base.ts";
import { type Call, type Route, route } from "../route.ts";

async function answer(call: Call<{ id: string }, unknown, ApprovalAnswer>, scope: Scope) {
  const { db, caller, params, body } = call;
  const decider = { userId: caller.userId, source: caller.admin ? "admin" : "user", isPublic: !!caller.token } as const;
  return answerApproval(call, await getApproval(db.sql, scope, params.id), decider, body);
}

const byToken = {
  path: "/v1/approval-links/{token}" as const,
  params: z.object({ token: z.string() }),
  identify: (async ({ db }, request) => ({
    userId: (await approvalOfToken(db.sql, request.param("token")!)).userId,
    admin: false,
  })) satisfies Route["identify"],
};

export const approvalRoutes = [
  route({
    method: "get",
    path: "/v1/approvals",
    summary: "List approvals, plans, questions and calls of client tools, oldest first",
    query: logQuery.extend({
      status: approvalStatus.optional(),
      kind: approvalKind.optional(),
      sessionId: id.optional(),
      turnId: id.optional(),
    }),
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
    summary: "Allow or deny a tool call or a plan, answer a question, or give a client tool's result",
    params: byId,
    body: approvalAnswer,
    returns: approval,
    handle: (call) => answer(call, call.caller),
  }),
  route({
    method: "post",
    path: "/v1/admin/approvals/{id}",
    summary: "Answer any user's approval",
    admin: true,
    params: byId,
    body: approvalAnswer,
    returns: approval,
    handle: (call) => answer(call, "everyone"),
  }),
  route({
    method: "post",
    path: "/v1/approvals/{id}/link",
    summary: "Get a link that answers this approval without a key",
    params: byId,
    returns: approvalLink,
    secret: true,
    async handle({ db, caller, params, config, http }) {
      const { approver, status, expiresAt } = await getApproval(db.sql, caller, params.id);
      if (approver === "admin" && !caller.admin) throw needsAdmin();
      if (status !== "pending") throw new Refusal(409, "already_resolved", `This approval is already ${status}.`);
      const token = found(await approvalToken(db.sql, params.id), "approval", params.id);
      const base = linkBase({ config, http });
      return { token, url: `${base}/v1/approval-links/${token}`, expiresAt };
    },
  }),
  route({
    ...byToken,
    method: "get",
    summary: "Show an approval as a page with buttons. This changes nothing",
    mediaType: "text/html",
    handle: ({ db, params }) => approvalOfToken(db.sql, params.token),
    respond: approvalPage,
  }),
  route({
    ...byToken,
    method: "post",
    summary: "Answer an approval with its token",
    body: approvalAnswer,
    returns: approval.pick({ id: true, status: true }),
    async handle(call) {
      const { db, caller, params, body } = call;
      const pending = await approvalOfToken(db.sql, params.token);
      const { status } = await answerApproval(call, pending, { userId: caller.userId, source: "link" }, body);
      return { id: pending.id, status };
    },
  }),
];
