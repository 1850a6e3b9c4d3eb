import { randomUUID } from "node:crypto";
import { auditSettings, vetSettings } from "../../activities/permissions/session-settings.ts";
import { deleteSession, getSession, insertSession, listSessions } from "../../infra/stores/sessions.ts";
import { byId, page } from "../../schema/common.ts";
import { newSessionFields, session, sessionFields, sessionQuery } from "../../schema/session.ts";
import { changeSettings } from "../change-settings.ts";
import { checkChoices } from "../check-choices.ts";
import { checkWorkspace } from "../check-workspace.ts";
import { route } from "../route.ts";

export const sessionRoutes = [
  route({
    method: "post",
    path: "/v1/sessions",
    summary: "Create a session",
    body: newSessionFields,
    status: 201,
    returns: session,
    async handle(call) {
      const { db, caller, body } = call;
      checkChoices(call, body);
      const id = randomUUID();
      const workspace = checkWorkspace(call, body.workspace);
      const fields = vetSettings(call.config.current, caller, { ...body, workspace });
      await db.sql.batch([
        ...insertSession(db.sql, id, caller.userId, fields),
        ...auditSettings(db.sql, id, caller, body),
      ]);
      return getSession(db.sql, caller, id);
    },
  }),
  route({
    method: "get",
    path: "/v1/sessions",
    summary: "List sessions, newest first",
    query: sessionQuery,
    returns: page(session),
    handle: ({ db, caller, query }) => listSessions(db.sql, caller, query),
  }),
  route({
    method: "get",
    path: "/v1/sessions/{id}",
    summary: "Read a session",
    params: byId,
    returns: session,
    handle: ({ db, caller, params }) => getSession(db.sql, caller, params.id),
  }),
  route({
    method: "patch",
    path: "/v1/sessions/{id}",
    summary: "Rename a session or change its settings",
    params: byId,
    body: sessionFields,
    returns: session,
    async handle(call) {
      checkChoices(call, call.body);
      return changeSettings(call, call.params.id, call.body);
    },
  }),
  route({
    method: "delete",
    path: "/v1/sessions/{id}",
    summary: "Delete a session and everything in it",
    params: byId,
    status: 204,
    handle: ({ db, caller, params }) => deleteSession(db, caller.userId, params.id),
  }),
];
