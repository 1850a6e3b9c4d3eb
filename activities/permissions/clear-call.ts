import type { JournalledCall } from "../../infra/stores/tool-calls.ts";
import type { TurnState } from "../../infra/stores/turn-state.ts";
import type { Dependencies } from "../dependencies.ts";
import type { Tool } from "../tools/tool.ts";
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
): Promise<Judgement & { approved?: true }> {
  const judgement = await judgeCall(deps, state, tool, call);
  if (judgement.decision !== "ask") return judgement;
  if (call.approvedAs === "admin" || call.approvedAs === judgement.request.approver) {
    return { decision: "allow", source: call.approvedAs!, approved: true };
  }
  return judgement;
}
