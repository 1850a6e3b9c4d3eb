// A request that brings what a turn waits for.
import { checkReferences } from "../../../activities/output/structured.ts";
import { answerApproval } from "../../../activities/permissions/answer-approval.ts";
import { json } from "../../../infra/postgres/connect.ts";
import { changeSession, transaction } from "../../../infra/postgres/db.ts";
import { listApprovals } from "../../../infra/stores/approvals.ts";
import { getReply, insertReply, type NewReply, type Reply, setTurnOptions } from "../../../infra/stores/replies.ts";
import { type Approval, type ApprovalAnswer, takesAnswer } from "../../../schema/approval.ts";
import { answerTo, question } from "../../../schema/question.ts";
import type { Call } from "../../route.ts";
import { notForTokens } from "../../tokens/rules.ts";
import type { ReplyRequest } from "./request.ts";
import type { SentPart } from "./transcript.ts";

export interface Settlement {
  approval: Approval;
  answer: ApprovalAnswer | undefined;
}

/** What the turn waits for, each with the request's answer to it, if it has one. */
export async function readSettlements(call: Call, request: ReplyRequest, turnId: string): Promise<Settlement[]> {
  const { items } = await listApprovals(call.db.sql, call.caller, { turnId, status: "pending", limit: 1000 });
  return items.map((approval) => {
    const result = request.entries.findLast((entry) => entry.role === "tool" && entry.callId === approval.callId);
    if (result?.role !== "tool" || !takesAnswer(approval.kind)) {
      return { approval, answer: request.decisions?.get(approval.id)?.(approval.kind) };
    }
    const { output: answer, isError } = result;
    if (approval.kind === "client_tool") return { approval, answer: { answer, isError } };
    return {
      approval,
      answer: isError ? { decision: "deny" } : { answer: approval.input.multiple ? asChoices(answer) : answer },
    };
  });
}

/** Several choices come as a JSON list. */
function asChoices(output: string): unknown {
  try {
    return output.startsWith("[") ? JSON.parse(output) : output;
  } catch {
    return output;
  }
}

/** A user's message as the answer to the turn's open questions, if they accept it. */
export function asAnswers(open: Settlement[], input: SentPart[]): Settlement[] | undefined {
  const text = input.every((part) => "text" in part) && input.map((part) => part.text).join("\n");
  const accepts = ({ approval: { kind, input: asked } }: Settlement) =>
    kind === "question" && answerTo(question.parse(asked)).safeParse(text).success;
  if (open.length === 0 || !open.every(accepts)) return undefined;
  return open.map(({ approval }) => ({ approval, answer: { answer: text } }));
}

export async function settle(call: Call, { manner }: ReplyRequest, settlements: Settlement[]): Promise<void> {
  if (settlements.some(({ approval, answer }) => answer && !manner.settles.includes(approval.kind))) {
    throw notForTokens("Deciding an approval");
  }
  // Never as the admin: behind a proxy that adds the admin key, it is the user who presses the button.
  const decider = { userId: call.caller.userId, source: "user", isPublic: !!call.caller.token } as const;
  for (const { approval, answer } of settlements) if (answer) await answerApproval(call, approval, decider, answer);
}

/** Gives the answers, and opens the turn's next reply. The rest of the turn has this request's tools and settings. */
export function carryOn(call: Call, request: ReplyRequest, row: NewReply, last: Reply, settlements: Settlement[]) {
  return transaction(call.db, async (db): Promise<Reply> => {
    const { sql } = db;
    const { sessionId, turnId } = last;
    const { outputSchema } = request;
    await checkReferences(outputSchema);
    const turn = sql`select ${turnId}::uuid`;
    const from = request.manner.replays
      ? sql`select ${last.afterEvent}::bigint`
      : sql`select last_event from sessions where id = t.session_id`;
    const equip = [
      setTurnOptions(sql, turn, request.options ?? {}),
      sql`update messages set client_tools = ${json(sql, request.tools ?? [])}
        where id = (select id from messages where session_id = ${sessionId} and turn_id = ${turnId} and role = 'user'
          and depth is not null order by depth desc limit 1)`,
      sql`update turns set output_schema = ${outputSchema ? json(sql, outputSchema) : null}::json where id = ${turnId}`,
    ];
    await changeSession(db, { sessionId }, [
      insertReply(sql, row, turn, from),
      sql`update replies set followed = true where id = ${row.id}
        and exists (select from turns where session_id = ${sessionId} and ordinal > (select ordinal from turns where id = ${turnId}))`,
      ...(call.caller.token ? [] : equip),
    ]);
    await settle({ ...call, db }, request, settlements);
    return (await getReply(sql, row.userId, row.id))!;
  });
}
