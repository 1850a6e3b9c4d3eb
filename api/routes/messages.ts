import { checkReferences } from "../../activities/output/structured.ts";
import { getMessage, listMessages } from "../../infra/stores/messages.ts";
import { getSession } from "../../infra/stores/sessions.ts";
import { admit } from "../../infra/stores/turn-control.ts";
import { byId, page, pageQuery } from "../../schema/common.ts";
import { accepted, message, sendBody } from "../../schema/message.ts";
import { checkChoices } from "../check-choices.ts";
import { route } from "../route.ts";

export const messageRoutes = [
  route({
    method: "post",
    path: "/v1/sessions/{id}/messages",
    summary: "Send a message",
    params: byId,
    body: sendBody,
    status: 202,
    returns: accepted,
    async handle(call) {
      const { content: parts, ...choices } = call.body;
      checkChoices(call, choices);
      await checkReferences(choices.outputSchema);
      const { messageId, turnId } = await admit(call.db, {
        ...choices,
        parts,
        sessionId: call.params.id,
        userId: call.caller.userId,
        isPublic: !!call.caller.token,
        maxQueued: call.config.current.limits.maxQueuedMessages,
      });
      return { messageId, turnId };
    },
  }),
  route({
    method: "get",
    path: "/v1/sessions/{id}/messages",
    summary: "List a session's messages, oldest first",
    params: byId,
    query: pageQuery,
    returns: page(message),
    async handle({ db, caller, params, query }) {
      await getSession(db.sql, caller, params.id);
      return listMessages(db.sql, caller, params.id, query);
    },
  }),
  route({
    method: "get",
    path: "/v1/messages/{id}",
    summary: "Read a message, and see which turn took it up",
    params: byId,
    returns: message,
    handle: ({ db, caller, params }) => getMessage(db.sql, caller, params.id),
  }),
];
