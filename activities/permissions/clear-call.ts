import type { JournalledCall } from "../../infra/stores/tool-calls.ts";
import type { TurnState } from "../../infra/stores/turn-state.ts";
import type { Dependencies } from "../dependencies.ts";
import type { Tool } from "../tools/tool.ts";
import { autoReview } from "./auto-review.ts";
import { judgeCall, type Judgement } from "./judge-call.ts";

/**
 * The last word before a call runs. The config, the session or the input may have changed since it was journalled,
 * so it is judged afresh, and an approval counts only if it came from whoever must give it now.
 */
export async function clearCall(
  deps: Dependencies,
  state: TurnState,
  tool: Tool,
  call: JournalledCall,
  signal: AbortSignal,
): Promise<Judgement & { approved?: true }> {
  const judgement = await judgeCall(deps, state, tool, call);
  if (judgement.decision !== "ask") return judgement;
  if (call.approvedAs === "admin" || call.approvedAs === judgement.request.approver) {
    return { decision: "allow", source: call.approvedAs!, approved: true };
  }
  if (!judgement.reviewable) return judgement;
  // It was cleared before its worker was lost.
  if (call.runs > 0) return { decision: "allow", source: "auto_review", approved: true };

  const { decision, reason } = await autoReview(deps, state, tool, call, signal);
  if (decision === "ask") return { ...judgement, request: { ...judgement.request, detail: reason } };
  const words = decision === "deny" ? `The automatic reviewer denied this call: ${reason}` : reason;
  return { decision, source: "auto_review", reason: words };
}
