import { hash } from "node:crypto";
import type { CallResult, NewCall } from "../../infra/stores/tool-calls.ts";
import type { Approval } from "../../schema/approval.ts";
import type { PartOf } from "../../schema/message.ts";
import type { PermissionMode } from "../../schema/session.ts";
import { checkPermission } from "../permissions/check-permission.ts";
import { invalidInput, type Tool } from "./tool.ts";

/** A call as the model made it. `fault` says why it must not run. */
export interface RequestedCall {
  part: PartOf<"tool_call">;
  fault?: string;
}

export interface PlannedCall extends NewCall {
  /** Set when the call will not run. */
  result?: CallResult;
  /** Set when the call needs approval first. */
  ask?: Approval["cause"];
}

interface Circumstances {
  tools: Map<string, Tool>;
  mode: PermissionMode;
  unknownFingerprints: Set<string>;
}

const sortKeys = (_key: string, value: unknown) =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** The same for the same tool and input, whatever the order of its keys. */
export const fingerprintOf = ({ name, input }: Pick<NewCall, "name" | "input">): string =>
  hash("sha256", JSON.stringify([name, input], sortKeys), "base64url");

export const noSuchTool = (name: string): CallResult => ({
  status: "error",
  output: `There is no tool named "${name}" that you can use.`,
});

/** Decides, for the journal, whether a call runs, waits for approval or is answered at once. */
export async function planCall({ part, fault }: RequestedCall, circumstances: Circumstances): Promise<PlannedCall> {
  const { callId: id, name, input } = part;
  const tool = circumstances.tools.get(name);
  const fingerprint = fingerprintOf(part);
  const call = { id, name, input, fingerprint, risk: tool?.risk ?? "dangerous", idempotent: tool?.idempotent ?? false };
  if (!tool) return { ...call, result: noSuchTool(name) };
  if (fault) return { ...call, result: invalidInput(fault) };

  const repeatsUnknown = circumstances.unknownFingerprints.has(fingerprint);
  const permission = checkPermission({ mode: circumstances.mode, risk: tool.risk, repeatsUnknown });
  if (permission.decision === "allow") return call;
  if (permission.decision === "deny") return { ...call, result: { status: "denied", output: permission.reason } };
  // Nobody should be asked to approve input that the tool would refuse.
  const problem = await tool.check(input);
  return problem ? { ...call, result: invalidInput(problem) } : { ...call, ask: permission.cause };
}
