import { z } from "zod";
import { approvalKind } from "../../schema/approval.ts";
import { hasEnded, turnError, turnStatus } from "../../schema/turn.ts";
import { describePending, type TurnView } from "./turn-view.ts";

export const turnResult = z.object({
  sessionId: z.string().describe("Pass it to go on with this conversation."),
  turnId: z.string(),
  status: turnStatus,
  text: z.string().describe("The answer, as far as it has come."),
  error: turnError.nullable(),
  pending: z.array(z.object({ id: z.string(), kind: approvalKind, text: z.string() })),
});

/** For a host that shows its model only the text. */
function nextStep({ sessionId, turnId, status, error, pending: [first] }: TurnView): string {
  if (hasEnded(status)) {
    const outcome = status === "completed" ? "" : `The turn ended as ${status}. ${error ? `${error.message} ` : ""}`;
    return `[${outcome}To go on with this conversation, pass the sessionId "${sessionId}".]`;
  }
  const wait = `call get_turn with the turnId "${turnId}"`;
  if (!first) return `[The agent is still working. For the whole answer, ${wait}.]`;
  return first.kind === "question"
    ? `${describePending(first)}\n[To reply, call answer_question with the questionId "${first.id}".]`
    : `${describePending(first)}\n[A person must decide the approval "${first.id}" in Perdure. Then ${wait}.]`;
}

export function toolResult(view: TurnView) {
  const { sessionId, turnId, status, text, error } = view;
  const pending = view.pending.map((each) => ({ id: each.id, kind: each.kind, text: describePending(each) }));
  return {
    content: [text, nextStep(view)].filter(Boolean).map((each) => ({ type: "text" as const, text: each })),
    structuredContent: { sessionId, turnId, status, text, error, pending } satisfies z.infer<typeof turnResult>,
    isError: status === "failed",
  };
}
