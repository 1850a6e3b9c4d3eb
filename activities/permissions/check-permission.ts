import type { Grounds } from "../../infra/stores/audit.ts";
import type { ApprovalCause } from "../../schema/approval.ts";
import type { Risk } from "../../schema/config.ts";
import type { PermissionMode, Reviewer, Rule } from "../../schema/config/permissions.ts";
import type { Target } from "./rules.ts";

export type Ask = { decision: "ask"; cause: ApprovalCause; detail: string; rememberable: boolean };
export type Permission = ({ decision: "allow" } & Grounds) | ({ decision: "deny" } & Required<Grounds>) | Ask;

export interface Facts {
  mode: PermissionMode;
  planMode: boolean;
  reviewer: Reviewer;
  risk: Risk;
  needsAdmin: boolean;
  /** Each with the last rule that fits it. */
  targets: (Pick<Target, "command" | "hazard"> & { rule?: Rule })[];
  /** Why the tool wants this input approved. */
  concern?: string;
  /** The caller runs the tool, and so decides on it anyway. */
  runsElsewhere: boolean;
  remembered?: "allowed" | "denied";
  /** An earlier call with the same input may or may not have taken effect. */
  repeatsUnknown: boolean;
}

const deny = (source: Grounds["source"], reason: string): Permission => ({ decision: "deny", source, reason });
const ask = (cause: ApprovalCause, detail: string, rememberable = false): Ask => ({
  decision: "ask",
  cause,
  detail,
  rememberable,
});
const subject = ({ command }: Pick<Target, "command">) => (command ? `\`${command.slice(0, 200)}\`` : "this call");

/** What the user, or a reviewer in their place, must decide. */
function userQuestion({ targets, mode, risk, concern, runsElsewhere }: Facts): Ask | undefined {
  const hazardous = !runsElsewhere && targets.find(({ hazard }) => hazard);
  if (hazardous) return ask("destructive", `${subject(hazardous)} ${hazardous.hazard}.`);
  const asked = targets.find(({ rule }) => rule?.decision === "ask");
  if (asked) return ask("rule", `A rule asks before ${subject(asked)}.`);
  if (mode === "trust" || runsElsewhere || targets.every(({ rule }) => rule)) return undefined;
  if (concern) return ask("input", concern, true);
  return risk === "dangerous" ? ask("dangerous", "The tool's risk is dangerous.", true) : undefined;
}

/** The one permission check. Its order is the precedence. */
export function checkPermission(facts: Facts): Permission {
  const { risk, targets, remembered } = facts;
  if (risk !== "read" && facts.mode === "explore") {
    return deny("mode", "This session is in explore mode, where tools may only read.");
  }
  if (risk !== "read" && facts.planMode) {
    return deny("mode", "In plan mode tools may only read. Present your plan with exit_plan_mode first.");
  }
  const denied = targets.find(({ rule }) => rule?.decision === "deny");
  if (denied) return deny("rule", `A rule forbids ${subject(denied)}, so nothing ran. Do not try to get round it.`);
  if (remembered === "denied") return deny("remembered", "The user has denied this for the rest of the session.");
  if (facts.needsAdmin) return ask("admin", "This tool needs an admin's approval.");
  if (facts.repeatsUnknown && risk !== "read" && !facts.runsElsewhere) {
    return ask("repeats_unknown", "The same call was cut off earlier, and may have taken effect.");
  }
  const question = userQuestion(facts);
  if (!question) return { decision: "allow", source: targets.every(({ rule }) => rule) ? "rule" : "mode" };
  if (question.rememberable && remembered === "allowed") return { decision: "allow", source: "remembered" };
  return facts.reviewer === "full_access"
    ? { decision: "allow", source: "full_access", reason: question.detail }
    : question;
}

const byRisk: Risk[] = ["read", "write", "dangerous"];

export const higherRisk = (a: Risk, b: Risk): Risk => (byRisk.indexOf(a) > byRisk.indexOf(b) ? a : b);
