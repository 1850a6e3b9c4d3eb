import { z } from "zod";
import { forget } from "../../activities/learning/forget.ts";
import { correct, review, state } from "../../activities/learning/review.ts";
import { getLearning, listAudit, listLearnings } from "../../infra/stores/learnings.ts";
import { getSession } from "../../infra/stores/sessions.ts";
import { byId, instant, id, page, pageQuery } from "../../schema/common.ts";
import {
  inRoom,
  learning,
  learningAuditEntry,
  learningKind,
  learningStatus,
  learningText,
  textKind,
} from "../../schema/learning.ts";
import { Refusal } from "../../schema/refusal.ts";
import { ownerOf } from "../owner-of.ts";
import { route } from "../route.ts";

const oneItem = { path: "/v1/learnings/{id}", params: byId } as const;

export const learningRoutes = [
  route({
    method: "get",
    path: "/v1/learnings",
    summary: "List what has been learned or waits for review, newest first",
    query: pageQuery.extend({ ...inRoom.shape, status: learningStatus.optional(), kind: learningKind.optional() }),
    returns: page(learning),
    handle: async (call) => listLearnings(call.db.sql, await ownerOf(call, call.query), call.query),
  }),
  route({
    method: "post",
    path: "/v1/learnings",
    summary: "Teach the agent something, which is active at once",
    body: z
      .strictObject({
        text: learningText,
        kind: textKind.default("fact"),
        ...inRoom.shape,
        sessionId: id.optional().describe("The one session that a note holds in."),
        validTo: instant.optional(),
      })
      .refine(({ kind, sessionId }) => !sessionId || kind === "note", {
        path: ["sessionId"],
        error: "Only a note has one",
      }),
    status: 201,
    returns: learning,
    async handle(call) {
      const { db, caller, body } = call;
      if (body.sessionId) {
        await getSession(db.sql, caller, body.sessionId);
        const [room] = await db.sql<
          { id: string }[]
        >`select id from sessions where id = ${body.sessionId} and specialists is not null`;
        if (body.roomId !== room?.id)
          throw new Refusal(400, "invalid_request", "roomId: Give it if, and only if, the session is that room.");
      }
      return state(call, { ...body, ...(await ownerOf(call, body)) });
    },
  }),
  route({
    ...oneItem,
    method: "get",
    summary: "Read a learned item or a claim, with its evidence",
    returns: learning,
    handle: ({ db, caller, params }) => getLearning(db.sql, caller.userId, params.id),
  }),
  route({
    ...oneItem,
    method: "patch",
    summary: "Correct an item's text",
    body: z.strictObject({ text: learningText }),
    returns: learning,
    handle: ({ db, caller, params, body }) => correct(db, caller.userId, params.id, body.text),
  }),
  route({
    ...oneItem,
    method: "delete",
    summary: "Forget an item or a claim, and never learn it again from the same evidence",
    status: 204,
    async handle({ db, caller, params }) {
      await forget(db, await getLearning(db.sql, caller.userId, params.id), db.sql`id = ${params.id}`);
    },
  }),
  route({
    method: "post",
    path: "/v1/learnings/{id}/review",
    summary: "Approve or reject an item or a claim",
    params: byId,
    body: z.strictObject({ decision: z.enum(["approve", "reject"]), reason: z.string().max(1000).optional() }),
    returns: learning,
    handle: ({ db, caller, params, body }) => review(db, caller.userId, params.id, body.decision, body.reason),
  }),
  route({
    method: "get",
    path: "/v1/learnings/{id}/audit",
    summary: "List the decisions on an item and each use of it, oldest first",
    params: byId,
    query: pageQuery,
    returns: page(learningAuditEntry),
    handle: async ({ db, caller, params, query }) =>
      listAudit(db.sql, (await getLearning(db.sql, caller.userId, params.id)).id, query),
  }),
  route({
    method: "get",
    path: "/v1/sessions/{id}/summary",
    summary: "Read the summary that upkeep has written of a session",
    params: byId,
    returns: z.object({ summary: z.string().nullable(), upToDate: z.boolean() }),
    async handle({ db: { sql }, caller, params }) {
      await getSession(sql, caller, params.id);
      const [row] = await sql<{ summary: string | null; upToDate: boolean }[]>`
        select summary, quiet_from is null and failures = 0 as up_to_date from upkeep where id = ${params.id}`;
      return row ?? { summary: null, upToDate: true };
    },
  }),
];
