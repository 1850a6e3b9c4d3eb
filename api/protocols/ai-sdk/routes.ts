import type { Context } from "hono";
import { z } from "zod";
import { latestInChat, type Reply } from "../../../infra/stores/replies.ts";
import { eventRange } from "../../../infra/stores/sessions.ts";
import { type Call, type Failure, route } from "../../route.ts";
import { beginReply } from "../reply/begin-reply.ts";
import { uiReading } from "../reply/confine.ts";
import { followReply } from "../reply/follow-reply.ts";
import { Held } from "../reply/held.ts";
import { replyHeaders, streamReply } from "../reply/stream-reply.ts";
import { uiMessageStream } from "./message-stream.ts";
import { chatId, answerEntries, lastMessage, textIn, uiBody, uiRequest } from "./request.ts";

/** The client shows a failed response's body as the error's message. */
const refuse = ({ status, message }: Failure, http: Context) => http.text(message, status);

const query = z.object({ agent: z.string().max(64).optional() });

const stream = (call: Call, reply: Reply, held = new Held(), heldSteps = 0) =>
  streamReply(call, followReply(call, reply, uiReading(call.caller)), uiMessageStream(reply, held, heldSteps), {
    ...replyHeaders(reply),
    "x-vercel-ai-ui-message-stream": "v1",
  });

export const aiSdkRoutes = [
  route({
    method: "post",
    path: "/v1/ai-sdk/chat",
    summary: "Run a turn, or carry one on, as the AI SDK's UI message stream",
    query,
    body: uiBody,
    mediaType: "text/event-stream",
    refuse,
    async handle(call) {
      const { body, db, caller } = call;
      const request = uiRequest(call);
      const previous = body.message && (await latestInChat(db.sql, caller.userId, body.id, request.agent));
      return beginReply(call, { ...request, previousId: previous?.id });
    },
    respond(reply, call) {
      const { id, parts } = lastMessage(call.body);
      if (id !== reply.turnId) return stream(call, reply);
      const held = new Held(answerEntries(parts), textIn(parts, "reasoning"));
      return stream(call, reply, held, parts.filter(({ type }) => type === "step-start").length);
    },
  }),
  route({
    method: "get",
    path: "/v1/ai-sdk/chat/{chatId}/stream",
    summary: "Stream a chat's unfinished answer from its start. 204 when there is none",
    params: z.object({ chatId }),
    query,
    mediaType: "text/event-stream",
    refuse,
    async handle({ db, caller, params, query: { agent } }) {
      const reply = await latestInChat(db.sql, caller.userId, params.chatId, caller.token?.agent ?? agent);
      if (!reply || reply.finished) return null;
      return (await eventRange(db.sql, caller, reply.sessionId)).oldest > reply.afterEvent ? null : reply;
    },
    respond: (reply, call) => (reply ? stream(call, reply) : call.http.body(null, 204)),
  }),
];
