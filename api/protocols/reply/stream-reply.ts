import type { Reply } from "../../../infra/stores/replies.ts";
import { eventStream } from "../../event-stream.ts";
import type { Call } from "../../route.ts";
import type { ReplyEvent } from "./follow-reply.ts";

export const dataFrame = (data: unknown): string => `data: ${JSON.stringify(data)}\n\n`;

export const replyHeaders = ({ sessionId, turnId }: Pick<Reply, "sessionId" | "turnId">) => ({
  "x-perdure-session": sessionId,
  "x-perdure-turn": turnId,
});

/** One reply in a protocol's frames. */
export interface Projection {
  opening: string;
  project(event: ReplyEvent): string;
}

export function streamReply(
  call: Call,
  events: AsyncIterable<ReplyEvent[]> | Iterable<ReplyEvent[]>,
  projection: Projection,
  headers: Record<string, string>,
): Response {
  async function* frames() {
    yield projection.opening;
    for await (const batch of events) yield batch.map((event) => projection.project(event)).join("");
  }
  return eventStream(call, frames(), headers);
}
