import type { Approval } from "../../schema/approval.ts";
import type { Risk } from "../../schema/config.ts";
import type { PermissionMode } from "../../schema/session.ts";

export type Permission =
  | { decision: "allow" }
  | { decision: "ask"; cause: Approval["cause"] }
  | { decision: "deny"; reason: string };

interface Question {
  mode: PermissionMode;
  risk: Risk;
  /** An earlier call with the same input may or may not have taken effect. */
  repeatsUnknown: boolean;
}

/** The one permission check. It runs when a call is journalled, and again just before the call runs. */
export function checkPermission({ mode, risk, repeatsUnknown }: Question): Permission {
  if (risk === "read") return { decision: "allow" };
  if (mode === "explore")
    return { decision: "deny", reason: "This session is in explore mode, where tools may only read." };
  if (repeatsUnknown) return { decision: "ask", cause: "repeats_unknown" };
  return risk === "dangerous" && mode !== "trust" ? { decision: "ask", cause: "dangerous" } : { decision: "allow" };
}

const byRisk: Risk[] = ["read", "write", "dangerous"];

export const higherRisk = (a: Risk, b: Risk): Risk => (byRisk.indexOf(a) > byRisk.indexOf(b) ? a : b);
