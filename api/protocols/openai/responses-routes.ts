import { z } from "zod";
import { getReply, type KnownReply, type Reply } from "../../../infra/stores/replies.ts";
import { eventRange } from "../../../infra/stores/sessions.ts";
import { cancelTurn } from "../../../infra/stores/turn-control.ts";
import { id, wholeNumber } from "../../../schema/common.ts";
import { Refusal } from "../../../schema/refusal.ts";
import { type Call, route } from "../../route.ts";
import { replyHeaders, streamReply } from "../reply/stream-reply.ts";
import { accept, deliver, gather } from "./answer.ts";
import { refuse } from "./errors.ts";
import { readReply } from "./read-reply.ts";
import { ResponseObject } from "./response.ts";
import { referredResponse, responsesBody, responsesRequest } from "./responses-request.ts";

const byResponse = z.object({ id: z.string() });

async function findResponse({ db, caller }: Call, responseId: string, field: string): Promise<KnownReply> {
  const replyId = id.safeParse(/^resp_(.*)/.exec(responseId)?.[1]).data;
  const reply = replyId && (await getReply(db.sql, caller.userId, replyId));
  if (reply && reply.echo?.store) return reply;
  throw new Refusal(404, "not_found", `${field}: There is no stored response with the id "${responseId}".`);
}

async function readable(call: Call<{ id: string }>): Promise<KnownReply> {
  const reply = await findResponse(call, call.params.id, "id");
  const { oldest } = await eventRange(call.db.sql, call.caller, reply.sessionId);
  if (oldest > reply.afterEvent) throw new Refusal(410, "events_expired", "id: This response has expired.");
  return reply;
}

function reread(call: Call, reply: Reply, snapshot: boolean) {
  const { format } = reply.echo!.text as { format: { type: string } };
  const delivers = !!reply.echo!.background;
  return readReply(call, reply, { structured: format.type !== "text", snapshot, delivers });
}

const present = async (call: Call, reply: Reply, { snapshot }: { snapshot: boolean }) =>
  call.http.json((await gather(reread(call, reply, snapshot), new ResponseObject(reply))).whole);

export const responsesRoutes = [
  route({
    method: "post",
    path: "/v1/responses",
    summary: "Run a turn through OpenAI's Responses",
    body: responsesBody,
    refuse,
    async handle(call) {
      const { background, store } = call.body;
      const referred = referredResponse(call.body);
      const previousId = referred ?? call.body.previous_response_id;
      if (background && store === false)
        throw new Refusal(400, "invalid_request", "store: A background response needs it.");
      const previous = previousId
        ? await findResponse(call, previousId, referred ? "input" : "previous_response_id")
        : undefined;
      return accept(call, { ...responsesRequest(call), previousId: previous?.id });
    },
    respond: (reply, call) => deliver(call, responsesRequest(call), reply, (head) => new ResponseObject(head)),
  }),
  route({
    method: "get",
    path: "/v1/responses/{id}",
    summary: "Read a response as it stands, or stream it from any event",
    params: byResponse,
    query: z.object({
      stream: z.stringbool().optional(),
      starting_after: wholeNumber("Expected the sequence_number of an event").optional(),
    }),
    refuse,
    handle: readable,
    respond(reply, call) {
      if (!call.query.stream) return present(call, reply, { snapshot: true });
      const response = new ResponseObject(reply, call.query.starting_after);
      return streamReply(call, reread(call, reply, false), response, replyHeaders(reply));
    },
  }),
  route({
    method: "post",
    path: "/v1/responses/{id}/cancel",
    summary: "Cancel a response's turn. One that has ended stays as it is",
    params: byResponse,
    refuse,
    async handle(call) {
      const reply = await readable(call);
      if (!reply.ended && !reply.superseded) await cancelTurn(call.db, reply);
      return reply;
    },
    respond: (reply, call) => present(call, reply, { snapshot: false }),
  }),
];
