import { getMessage } from "../../infra/stores/messages.ts";
import { steerWithQueued } from "../../infra/stores/steer-queued.ts";
import { readTranscript } from "../../infra/stores/transcript.ts";
import { byId } from "../../schema/common.ts";
import { accepted } from "../../schema/message.ts";
import { Refusal } from "../../schema/refusal.ts";
import { transcript, transcriptQuery } from "../../schema/transcript.ts";
import { route } from "../route.ts";

export const transcriptRoutes = [
  route({
    method: "get",
    path: "/v1/sessions/{id}/transcript",
    summary: "Read the end of a conversation, with the event from which to follow it",
    params: byId,
    query: transcriptQuery,
    returns: transcript,
    handle: ({ db, caller, params, query }) => readTranscript(db.sql, caller, params.id, query),
  }),
  route({
    method: "post",
    path: "/v1/messages/{id}/steer",
    summary: "Take your message out of the queue, and steer the active turn with it",
    params: byId,
    status: 202,
    returns: accepted,
    async handle({ db, caller, params }) {
      const message = await getMessage(db.sql, caller, params.id);
      if (message.author !== caller.userId) throw new Refusal(403, "forbidden", "Only its author may do this.");
      return { messageId: message.id, turnId: await steerWithQueued(db, message) };
    },
  }),
];
