import { z } from "zod";
import { route } from "../../route.ts";
import { beginReply } from "../reply/begin-reply.ts";
import { uiReading } from "../reply/confine.ts";
import { followReply } from "../reply/follow-reply.ts";
import { Held } from "../reply/held.ts";
import { replyHeaders, streamReply } from "../reply/stream-reply.ts";
import { entriesOf, runBody, runRequest } from "./request.ts";
import { runEvents } from "./run-events.ts";

export const agUiRoutes = [
  route({
    method: "post",
    path: "/v1/ag-ui",
    summary: "Run a turn, or carry one on, as AG-UI events",
    query: z.object({ agent: z.string().max(64).optional() }),
    body: runBody,
    mediaType: "text/event-stream",
    refuse: ({ status, code, message }, http) => http.json({ type: "RUN_ERROR", code, message }, status),
    handle: (call) => beginReply(call, runRequest(call)),
    respond(reply, call) {
      const { threadId, runId, messages } = call.body;
      const own = messages.filter(({ id }) => id?.startsWith(reply.turnId));
      const reasoning = own.map((sent) => (sent.role === "reasoning" ? sent.content : "")).join("");
      const held = new Held(own.length > 0 ? entriesOf(call.body) : [], reasoning);
      const events = runEvents(reply, { threadId, runId }, held);
      return streamReply(call, followReply(call, reply, uiReading(call.caller)), events, replyHeaders(reply));
    },
  }),
];
