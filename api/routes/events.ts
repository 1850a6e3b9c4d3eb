import { z } from "zod";
import { eventRange } from "../../infra/stores/sessions.ts";
import { byId, wholeNumber } from "../../schema/common.ts";
import { sessionEvent } from "../../schema/event.ts";
import { Refusal } from "../../schema/refusal.ts";
import { eventStream, frame } from "../event-stream.ts";
import { followWhileVisible } from "../follow-while-visible.ts";
import { validate } from "../input.ts";
import { route } from "../route.ts";

const eventId = wholeNumber("Expected the id of an event").optional();
const resumeHeader = z.object({ "Last-Event-ID": eventId });

export const eventRoutes = [
  route({
    method: "get",
    path: "/v1/sessions/{id}/events",
    summary: "Stream a session's events from Last-Event-ID or `after`, then live",
    params: byId,
    query: z.object({ after: eventId }),
    returns: sessionEvent,
    mediaType: "text/event-stream",
    async handle({ db, caller, params, query, http }) {
      // A browser that reconnects sends the header, with the first request's query unchanged.
      const resumed = validate(resumeHeader, { "Last-Event-ID": http.req.header("last-event-id") || undefined });
      const field = resumed["Last-Event-ID"] === undefined ? "after" : "Last-Event-ID";
      const { oldest, newest } = await eventRange(db.sql, caller, params.id);
      const after = resumed["Last-Event-ID"] ?? query.after ?? oldest;
      if (after > newest) throw new Refusal(400, "invalid_request", `${field}: The session's last event is ${newest}.`);
      if (after < oldest) {
        throw new Refusal(
          410,
          "events_expired",
          `${field}: Events up to ${oldest} have expired. Read the messages instead.`,
        );
      }
      return after;
    },
    respond(after, call) {
      async function* frames() {
        for await (const events of followWhileVisible(call, call.params.id, after)) yield events.map(frame).join("");
      }
      return eventStream(call, frames());
    },
  }),
];
