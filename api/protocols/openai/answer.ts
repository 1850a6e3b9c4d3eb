import { randomUUID } from "node:crypto";
import type { Reply } from "../../../infra/stores/replies.ts";
import type { Call, Failure } from "../../route.ts";
import { beginReply } from "../reply/begin-reply.ts";
import type { ReplyEvent } from "../reply/follow-reply.ts";
import type { ReplyRequest } from "../reply/request.ts";
import { type Projection, replyHeaders, streamReply } from "../reply/stream-reply.ts";
import { answerText, toExchanges } from "../reply/transcript.ts";
import { refuseAccepted } from "./errors.ts";
import { requireAgent } from "./fields.ts";
import { readReply } from "./read-reply.ts";
import { isSideTask, runSideTask, taskModel } from "./side-task.ts";

export type Answer = Projection & { whole: object; failure: Failure | undefined };

/** Null for a side task, which changes nothing and must not hold an Idempotency-Key's transaction open. */
export async function accept(call: Call, request: ReplyRequest): Promise<Reply | null> {
  if (request.agent !== taskModel) requireAgent(call, request.agent);
  return isSideTask(call, request) ? null : beginReply(call, request);
}

export async function gather(events: AsyncIterable<ReplyEvent[]> | ReplyEvent[][], answer: Answer): Promise<Answer> {
  for await (const batch of events) for (const event of batch) answer.project(event);
  return answer;
}

/** Sends an accepted request's answer, as a stream or whole. */
export async function deliver(
  call: Call<unknown, unknown, { stream?: boolean | null }>,
  request: ReplyRequest,
  reply: Reply | null,
  create: (reply: Pick<Reply, "id" | "created" | "echo">) => Answer,
): Promise<Response> {
  const { http } = call;
  const before = answerText(toExchanges(request.entries).at(-1));
  const events = reply
    ? readReply(call, reply, { before, structured: !!request.outputSchema })
    : [await runSideTask(call, request)];
  const answer = create(
    reply ?? { id: randomUUID(), created: Math.floor(Date.now() / 1000), echo: request.echo ?? null },
  );
  const headers = { ...(reply && replyHeaders(reply)), "x-should-retry": "false" };
  if (call.body.stream) return streamReply(call, events, answer, headers);

  for (const [name, value] of Object.entries(headers)) http.header(name, value);
  if (reply && request.echo?.background) return http.json(answer.whole);
  const { failure, whole } = await gather(events, answer);
  return failure ? refuseAccepted(failure, http) : http.json(whole);
}
