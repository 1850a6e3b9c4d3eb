import type { Reply } from "../../../infra/stores/replies.ts";
import type { SessionEvent } from "../../../schema/event.ts";
import { question } from "../../../schema/question.ts";
import type { Call } from "../../route.ts";
import { type Ask, type Ending, followReply, type Reading } from "../reply/follow-reply.ts";
import { manner } from "./fields.ts";

function inWords(ask: Ask, afterText: boolean): SessionEvent {
  const { sessionId, turnId, name, approvalId } = ask;
  if (ask.kind === "client_tool") return ask;
  if (ask.kind !== "question") {
    const text = `\n\nWaiting for someone to approve ${name} (approval ${approvalId}).\n\n`;
    return { type: "reasoning.delta", sessionId, turnId, text };
  }
  const { question: asked, choices = [] } = question.parse(ask.input);
  const text = (afterText ? "\n\n" : "") + [asked, ...choices.map((choice) => `- ${choice}`)].join("\n");
  return { type: "text.delta", sessionId, turnId, text };
}

/**
 * A reply for a protocol that knows only text and the caller's own tools. A question becomes text, and a wait for
 * approval a line of reasoning. With a schema, the only text is the value.
 */
export function readReply(call: Call, reply: Reply, how: Omit<Reading, keyof typeof manner> & { structured: boolean }) {
  let value = "";
  let spoke = false;
  function rewrite(event: SessionEvent): SessionEvent[] {
    if (event.type === "approval.requested") event = inWords(event, spoke);
    else if (how.structured && event.type === "text.delta") return [];
    else if (event.type === "step.finished") value = event.text;
    else if (how.structured && event.type === "turn.ended" && event.status === "completed") {
      event = { type: "text.delta", sessionId: event.sessionId, turnId: event.turnId, text: value };
    }
    spoke ||= event.type === "text.delta";
    return [event];
  }
  return followReply(call, reply, { ...manner, ...how, rewrite });
}

/** The log does not say why a model stopped, so the request's own limit is compared with what the last step used. */
export const hitLimit = ({ status }: Ending, lastOutput: number, limit: unknown): boolean =>
  status === "completed" && typeof limit === "number" && lastOutput >= limit;
