import { z } from "zod";
import type { Backend } from "../../infra/backend.ts";
import { changeSession } from "../../infra/postgres/db.ts";
import { approvalInternals, getApproval, resolveApproval } from "../../infra/stores/approvals.ts";
import { markPublic } from "../../infra/stores/public-sessions.ts";
import type { CallResult } from "../../infra/stores/tool-calls.ts";
import { type Approval, type ApprovalAnswer, takesAnswer } from "../../schema/approval.ts";
import { answerTo, plan, question } from "../../schema/question.ts";
import { describeIssues, Refusal } from "../../schema/refusal.ts";
import { fingerprintOf } from "../tools/fingerprint.ts";
import { storeResult } from "../tools/store-result.ts";
import { asOutput } from "../tools/tool.ts";

/** A link is made only for someone who could allow the call, and acts as they would. */
export interface Decider {
  userId: string;
  source: "user" | "admin" | "link";
  /** The answer comes from a public page or channel. */
  isPublic?: boolean;
}

const invalid = (message: string) => new Refusal(400, "invalid_request", message);

export const needsAdmin = () => new Refusal(403, "forbidden", "Only the admin key can allow this call.");

function parsed<Value>(field: string, schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = z.object({ [field]: schema }).safeParse({ [field]: value });
  if (error) throw invalid(describeIssues(error.issues));
  return data[field] as Value;
}

/** The result that an answer gives its call. A call that is merely allowed gets one by running. */
function resultOf(
  { kind, input: asked }: Approval,
  { input, answer, isError }: ApprovalAnswer,
): CallResult | undefined {
  switch (kind) {
    case "tool":
      return undefined;
    case "question":
      return { status: "ok", output: asOutput(parsed("answer", answerTo(question.parse(asked)), answer)) };
    case "client_tool":
      return { status: isError ? "error" : "ok", output: asOutput(answer) };
    case "plan": {
      const changed = input && ` They rewrote it, so follow their version:\n\n${parsed("input", plan, input).plan}`;
      return { status: "ok", output: `The user approved the plan. Carry it out.${changed ?? ""}` };
    }
  }
}

function checkFields({ kind }: Approval, { decision, input, answer, isError }: ApprovalAnswer): void {
  if (takesAnswer(kind)) {
    if (input) throw invalid(`input: A ${kind} takes an answer instead.`);
    if (answer === undefined && decision !== "deny") throw invalid(`answer: A ${kind} needs one, or "deny".`);
  } else {
    if (answer !== undefined) throw invalid(`answer: A ${kind} takes a decision instead.`);
    if (!decision) throw invalid('decision: Expected "allow" or "deny".');
  }
  if (isError && kind !== "client_tool") throw invalid("isError: Only a client tool can fail.");
}

/** The tool checks it again, but by then the approval is spent. */
async function checkEdit({ db }: Backend, { id }: Approval, input: object): Promise<void> {
  const schema = (await approvalInternals(db.sql, id))?.inputSchema;
  if (!schema) return;
  const { Validator } = await import("@cfworker/json-schema");
  // A schema that cannot be applied, as with a `$ref` that leads nowhere, leaves the last word to the tool.
  const fault = await Promise.try(() => new Validator(schema, "2020-12").validate(input).errors.at(-1)).catch(() => {});
  if (fault) throw invalid(`input${fault.instanceLocation.slice(1).replaceAll("/", ".")}: ${fault.error}`);
}

/** Settles an approval of any kind, once, and wakes its turn. */
export async function answerApproval(backend: Backend, approval: Approval, decider: Decider, answer: ApprovalAnswer) {
  const { db, config } = backend;
  const { sql } = db;
  const { id, sessionId, turnId, callId, name } = approval;
  checkFields(approval, answer);
  const allowed = answer.decision !== "deny";
  if (allowed && approval.approver === "admin" && decider.source === "user") throw needsAdmin();
  const fingerprint = answer.input && fingerprintOf({ name, input: answer.input });
  const edit =
    fingerprint && fingerprint !== fingerprintOf(approval) ? { input: answer.input!, fingerprint } : undefined;
  if (edit) await checkEdit(backend, approval, edit.input);
  const result = allowed ? resultOf(approval, { ...answer, input: edit?.input }) : undefined;

  if (decider.isPublic) await markPublic(sql, sessionId);
  await changeSession(db, { sessionId }, [
    ...resolveApproval(sql, approval, {
      status: allowed ? "allowed" : "denied",
      source: decider.source,
      by: decider.userId,
      reason: answer.reason?.trim() || undefined,
      edit,
      // A command, host or path that was edited away is not what the user agreed to.
      remember: Boolean(answer.remember && approval.remembers && (!edit || approval.remembers === name)),
    }),
    ...(result ? storeResult(sql, sessionId, callId, result, config.current.limits.maxToolOutputChars) : []),
  ]);
  db.afterCommit(() => void db.dispatcher.signal(turnId, "approval", { approvalId: id }));
  return getApproval(sql, "everyone", id);
}
