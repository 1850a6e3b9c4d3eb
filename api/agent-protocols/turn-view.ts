// How a turn looks to another agent: its text, and what it waits for. MCP and A2A both project this.
import { listApprovals } from "../../infra/stores/approvals.ts";
import { cancelTurn } from "../../infra/stores/turn-control.ts";
import { shownSoFar } from "../../infra/stores/turn-progress.ts";
import { getTurn } from "../../infra/stores/turns.ts";
import type { Approval } from "../../schema/approval.ts";
import { found } from "../../schema/refusal.ts";
import { hasEnded, type TurnError, type TurnStatus } from "../../schema/turn.ts";
import { followTurn, type TurnCursor } from "../follow-turn.ts";
import type { Call } from "../route.ts";

export interface TurnView extends TurnCursor {
  status: TurnStatus;
  /** All that it has shown, up to `afterEvent`. */
  text: string;
  error: TurnError | null;
  /** Its open questions and approvals, oldest first. */
  pending: Approval[];
}

const pendingOf = async ({ db, caller }: Call, turnId: string) =>
  (await listApprovals(db.sql, caller, { turnId, status: "pending", limit: 100 })).items;

export async function viewTurn(call: Call, turnId: string): Promise<TurnView> {
  const { sql } = call.db;
  let turn = await getTurn(sql, call.caller, turnId);
  const ref = { sessionId: turn.sessionId, turnId };
  if (!hasEnded(turn.status)) {
    const shown = found(await shownSoFar(sql, ref), "turn", turnId);
    // Read after the cursor, so that whatever they lack is still to come among the events.
    const [now, pending] = await Promise.all([getTurn(sql, call.caller, turnId), pendingOf(call, turnId)]);
    turn = now;
    if (!hasEnded(turn.status)) return { ...ref, ...shown, status: turn.status, error: null, pending };
  }
  return { ...ref, afterEvent: 0, status: turn.status, text: turn.text, error: turn.error, pending: [] };
}

/** Keeps the view up to date and yields its new text, until the turn ends, asks for something, or the call is over. */
export async function* watchTurn(call: Call, view: TurnView): AsyncGenerator<string> {
  if (hasEnded(view.status)) return;
  for await (const events of followTurn(call, view)) {
    let text = "";
    let asks = false;
    for (const { event } of events) {
      if (event.type === "text.delta") text += event.text;
      else if (event.type === "turn.started") view.status = "running";
      else if (event.type === "approval.resolved") Object.assign(view, { status: "running", pending: [] });
      else if (event.type === "turn.waiting") asks = event.waitingFor === "approval" || event.waitingFor === "answer";
      else if (event.type === "turn.ended")
        Object.assign(view, { status: event.status, error: event.error, pending: [] });
    }
    view.text += text;
    if (text) yield text;
    if (!asks || hasEnded(view.status)) continue;
    view.pending = await pendingOf(call, view.turnId);
    if (view.pending.length === 0) continue;
    view.status = "waiting";
    return;
  }
}

export async function cancel(call: Call, turnId: string): Promise<TurnView> {
  const { sessionId } = await getTurn(call.db.sql, call.caller, turnId);
  await cancelTurn(call.db, { sessionId, turnId });
  const view = await viewTurn(call, turnId);
  // Running tools get a moment to stop.
  await Array.fromAsync(watchTurn(call, view));
  return view;
}

/** What an open approval asks, in words. */
export function describePending({ kind, name, input }: Approval): string {
  if (kind === "question") {
    const choices = Array.isArray(input.choices) ? `\nChoices: ${JSON.stringify(input.choices)}` : "";
    return `${input.question as string}${choices}`;
  }
  if (kind === "plan") return `This plan needs approval:\n${input.plan as string}`;
  return `The call of ${name} with ${JSON.stringify(input)} needs ${kind === "tool" ? "approval" : "its result"}.`;
}
