// A task is a turn, a context is a session, and the one artifact is the turn's text.
import { hasEnded } from "../../schema/turn.ts";
import type { Call } from "../route.ts";
import { describePending, type TurnView, watchTurn } from "./turn-view.ts";

export const states = {
  queued: "TASK_STATE_SUBMITTED",
  running: "TASK_STATE_WORKING",
  waiting: "TASK_STATE_WORKING",
  asking: "TASK_STATE_INPUT_REQUIRED",
  completed: "TASK_STATE_COMPLETED",
  failed: "TASK_STATE_FAILED",
  cancelled: "TASK_STATE_CANCELED",
};

const idsOf = ({ turnId, sessionId }: TurnView) => ({ taskId: turnId, contextId: sessionId });
const artifact = (text: string) => ({ artifactId: "answer", parts: [{ text }] });

function statusOf(view: TurnView) {
  const said = (messageId: string, ...parts: object[]) => ({ messageId, ...idsOf(view), role: "ROLE_AGENT", parts });
  const [asked] = view.pending;
  if (asked) {
    const { id, kind, name, input, approver } = asked;
    const data = { approvalId: id, kind, name, input, approver };
    return { state: states.asking, message: said(id, { text: describePending(asked) }, { data }) };
  }
  const { status, error, turnId } = view;
  return { state: states[status], message: error ? said(turnId, { text: error.message }, { data: error }) : undefined };
}

export const taskOf = (view: TurnView) => ({
  id: view.turnId,
  contextId: view.sessionId,
  status: statusOf(view),
  artifacts: view.text ? [artifact(view.text)] : [],
});

export const isSettled = ({ status, pending }: TurnView): boolean => hasEnded(status) || pending.length > 0;

/** The task as it stands, then what it adds, until it ends or needs input. */
export async function* taskUpdates(call: Call, view: TurnView): AsyncGenerator<object> {
  yield { task: taskOf(view) };
  const statusUpdate = () => ({ statusUpdate: { ...idsOf(view), status: statusOf(view) } });
  let [append, announced] = [view.text !== "", view.status !== "queued"];
  for await (const text of isSettled(view) ? [] : watchTurn(call, view)) {
    if (!announced) yield { statusUpdate: { ...idsOf(view), status: { state: states.running } } };
    yield { artifactUpdate: { ...idsOf(view), artifact: artifact(text), append } };
    append = announced = true;
  }
  if (append && hasEnded(view.status)) {
    yield { artifactUpdate: { ...idsOf(view), artifact: artifact(""), append, lastChunk: true } };
  }
  if (isSettled(view)) yield statusUpdate();
}
