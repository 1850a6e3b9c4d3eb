import type { Approval, ApprovalAnswer } from "../../schema/approval.ts";
import { question } from "../../schema/question.ts";
import { visibleText } from "../../schema/visible-text.ts";
import { oneLine } from "../tools/catalog/family.ts";
import type { Button } from "./adapter.ts";
import { ticksAround } from "./markdown/dialects.ts";

const maxChoiceButtons = 9;
const maxInlineChars = 700;

const literal = (text: string) => visibleText(text).replace(/[!-/:-@[-`{-~]/g, "\\$&");

function fenced(text: string): string {
  const ticks = ticksAround(text, 3);
  return `${ticks}\n${visibleText(text)}\n${ticks}`;
}

function subjectOf({ kind, name, input, detail }: Approval): { title: string; body: string } {
  if (kind === "plan") return { title: "**Carry out this plan?**", body: String(input.plan) };
  if (kind === "tool") {
    const body = [fenced(JSON.stringify(input, null, 2)), detail && literal(detail)].filter(Boolean).join("\n\n");
    return { title: `**Allow ${literal(name)}?**`, body };
  }
  const asked = question.parse(input);
  const choices = (asked.choices ?? []).map((choice, index) => `${index + 1}. ${literal(choice.replace(/\s+/g, " "))}`);
  return { title: "**A question**", body: `${literal(asked.question)}\n\n${choices.join("\n")}` };
}

function instructions({ id, kind, approver, input }: Approval): string {
  const code = id.slice(0, 4);
  if (approver === "admin")
    return `Only an admin can allow this, in the console. To refuse it, reply \`deny ${code}\`.`;
  if (kind !== "question") return `Reply \`allow ${code}\` or \`deny ${code}\`.`;
  const { choices, multiple, freeText } = question.parse(input);
  const forms = [choices && (multiple ? "numbers with commas" : "a number"), freeText !== false && "your words"];
  return `Reply \`answer ${code}\` and ${forms.filter(Boolean).join(" or ")}, or \`deny ${code}\`.`;
}

function buttonsOf({ id, kind, approver, input }: Approval): Button[] {
  const button = (label: string, action: string) => ({ label, data: `${id} ${action}` });
  if (kind !== "question") return [...(approver === "user" ? [button("Allow", "allow")] : []), button("Deny", "deny")];
  const { choices = [], multiple } = question.parse(input);
  const offered = multiple || choices.length > maxChoiceButtons ? [] : choices;
  const picks = offered.map((choice, at) => button(oneLine(choice, 40) || `${at + 1}`, `answer ${at + 1}`));
  return [...picks, button("Decline", "deny")];
}

export function outcomeOf({ status, kind }: Pick<Approval, "status" | "kind">): string {
  const asked = kind === "question";
  const words = { allowed: asked ? "Answered" : "Allowed", denied: asked ? "Declined" : "Denied" };
  return { ...words, pending: "Open", expired: "Expired", withdrawn: "Withdrawn" }[status];
}

/** An approval as Markdown. `card` is one short message. A long subject goes whole in `lead`, which is never edited. */
export function drawCard(approval: Approval): { lead: string; card: string; brief: string; buttons: Button[] } {
  const { title, body } = subjectOf(approval);
  const isOpen = approval.status === "pending";
  const footer = isOpen ? instructions(approval) : `${outcomeOf(approval)}.`;
  const brief = `${title}\n\n${footer}`;
  const buttons = isOpen ? buttonsOf(approval) : [];
  if (body.length > maxInlineChars) return { lead: body, card: brief, brief, buttons };
  return { lead: "", card: `${title}\n\n${body}\n\n${footer}`, brief, buttons };
}

/** What a button or a reply code means. For a question with choices, numbers pick them. */
export function readAnswer({ kind, input }: Approval, verb: string, rest: string): ApprovalAnswer | undefined {
  if (verb === "deny") return { decision: "deny", reason: rest.slice(0, 4000).toWellFormed() };
  if (kind !== "question") return verb === "allow" && !rest ? { decision: "allow" } : undefined;
  if (verb !== "answer" || !rest) return undefined;
  const { choices = [], multiple } = question.parse(input);
  const picked = rest
    .split(/[\s,，]+/)
    .map((number) => (/^\d+$/.test(number) ? choices[Number(number) - 1] : undefined));
  if (picked.includes(undefined) || (picked.length > 1 && !multiple)) return { answer: rest };
  return { answer: multiple ? picked : picked[0] };
}
