import type { Backend } from "../../infra/backend.ts";
import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { type NewApproval, requestApproval } from "../../infra/stores/approvals.ts";
import { auditCall, type Grounds } from "../../infra/stores/audit.ts";
import { type CallResult, finishCall, type NewCall } from "../../infra/stores/tool-calls.ts";
import type { TurnState } from "../../infra/stores/turn-state.ts";
import type { PartOf } from "../../schema/message.ts";
import { judgeCall, type Judgement } from "../permissions/judge-call.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { invalidInput, type Tool } from "./tool.ts";

/** A call as the model made it. `fault` says why it must not run. */
export interface RequestedCall {
  part: PartOf<"tool_call">;
  fault?: string;
}

/** What keeps a call from running now. */
export interface Hindrance {
  /** Set when the call will not run. */
  result?: CallResult;
  denial?: Grounds;
  /** Set when the call waits for someone. */
  request?: NewApproval;
}

export type PlannedCall = NewCall & Hindrance;

interface Circumstances {
  backend: Backend;
  state: TurnState;
  tools: Map<string, Tool>;
  unknownFingerprints: Set<string>;
}

export const noSuchTool = (name: string): Hindrance => ({
  result: { status: "error", output: `There is no tool named "${name}" that you can use.` },
});

export function hindranceOf({ waitsAs }: Tool, judgement: Judgement): Hindrance | undefined {
  switch (judgement.decision) {
    case "invalid":
      return { result: invalidInput(judgement.problem) };
    case "deny":
      return { result: { status: "denied", output: judgement.reason }, denial: judgement };
    case "ask":
      return { request: judgement.request };
    case "allow":
      return waitsAs && { request: { kind: waitsAs } };
  }
}

export const journalHindrance = (sql: Sql, callId: string, hindrance: Hindrance, timeoutMs: number): Query[] => [
  ...(hindrance.denial ? [auditCall(sql, callId, "denied", hindrance.denial)] : []),
  ...(hindrance.result ? [finishCall(sql, callId, hindrance.result)] : []),
  ...(hindrance.request ? [requestApproval(sql, callId, hindrance.request, timeoutMs)] : []),
];

/** Decides, for the journal, whether a call runs, waits for someone or is answered at once. */
export async function planCall({ part, fault }: RequestedCall, circumstances: Circumstances): Promise<PlannedCall> {
  const { callId: id, name, input } = part;
  const { backend, state, tools, unknownFingerprints } = circumstances;
  const tool = tools.get(name);
  const fingerprint = fingerprintOf(part);
  const call = { id, name, input, fingerprint, risk: tool?.risk ?? "dangerous", idempotent: tool?.idempotent ?? false };
  if (!tool) return { ...call, ...noSuchTool(name) };
  if (fault) return { ...call, result: invalidInput(fault) };

  const repeatsUnknown = unknownFingerprints.has(fingerprint);
  const judgement = await judgeCall(backend, state, tool, { ...call, repeatsUnknown });
  // A review takes a model call, so it happens in the call's own activity.
  return judgement.decision === "ask" && judgement.reviewable ? call : { ...call, ...hindranceOf(tool, judgement) };
}
