// What a token is shown. Each function lists what passes, so an event, part or field that is added later stays hidden.
import type { FollowEvents } from "../../infra/event-log/event-reader.ts";
import type { Approval } from "../../schema/approval.ts";
import type { SessionEvent } from "../../schema/event.ts";
import type { Message, Part } from "../../schema/message.ts";
import type { Session } from "../../schema/session.ts";
import type { Grant } from "../../schema/token.ts";
import type { Turn } from "../../schema/turn.ts";

const pick = <Value extends object, Key extends keyof Value>(value: Value, ...keys: Key[]) =>
  Object.fromEntries(keys.map((key) => [key, value[key]])) as Pick<Value, Key>;

export const seesApproval = ({ kind }: Pick<Approval, "kind">, { toolData, approve }: Grant): boolean =>
  kind === "question" || toolData || approve;

const conversation = new Set<SessionEvent["type"]>([
  "turn.queued",
  "turn.started",
  "text.delta",
  "step.finished",
  "steer.applied",
  "message.stored",
  "session.rewound",
  "session.restored",
  "approval.resolved",
  "turn.waiting",
  "turn.ended",
]);

export function seesEvent(event: SessionEvent, grant: Grant): boolean {
  if (grant.toolData || conversation.has(event.type)) return true;
  if (event.type === "approval.requested") return seesApproval(event, grant);
  // The question and the user's own answer to it.
  return (event.type === "tool.started" || event.type === "tool.finished") && event.name === "ask_user";
}

/** Every stream of every protocol reads through this. */
export const followAs = (grant: Grant, follow: FollowEvents): FollowEvents =>
  async function* (...args) {
    for await (const events of follow(...args)) yield events.filter(({ event }) => seesEvent(event, grant));
  };

function showPart(part: Part): Part[] {
  if (part.type === "text") return [pick(part, "type", "text")];
  return part.type === "file" ? [part] : [];
}

export function showMessage(message: Message, { toolData }: Grant): Message | undefined {
  if (toolData) return message;
  // A user message with no author is Perdure's own, such as the results of a batch.
  const spoken = message.role === "assistant" || (message.role === "user" && message.author !== null);
  const parts = spoken ? message.parts.flatMap(showPart) : [];
  if (parts.length === 0) return undefined;
  const about = pick(message, "id", "sessionId", "turnId", "role", "author", "model", "pending", "parentId");
  return { ...about, ...pick(message, "text", "createdAt"), parts };
}

export const showSession = (session: Session) =>
  pick(session, "id", "userId", "agent", "title", "locale", "createdAt", "updatedAt");

export const showTurn = (turn: Turn) => ({
  ...pick(turn, "id", "sessionId", "userId", "agent", "status", "waitingFor", "until", "waitMessage"),
  ...pick(turn, "text", "output", "error", "usage", "createdAt", "startedAt", "endedAt"),
});

export const showApproval = (approval: Approval, grant: Grant) =>
  seesApproval(approval, grant) ? approval : undefined;
