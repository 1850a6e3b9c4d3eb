// The tool journal.
import type { Approval } from "../../schema/approval.ts";
import type { Page } from "../../schema/common.ts";
import type { FilePart, NewFile } from "../../schema/file.ts";
import type { CallResultStatus } from "../../schema/message.ts";
import { type ToolCall, toolCall } from "../../schema/turn.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import { json, type Query, type Sql } from "../postgres/connect.ts";
import { pagedInSight } from "./in-sight.ts";
import { matching, type Scope, type Filter, visible } from "./scope.ts";

export type NewCall = Pick<ToolCall, "id" | "name" | "input" | "risk" | "idempotent"> & {
  /** The same for the same tool and input. */
  fingerprint: string;
};

export interface JournalledCall extends NewCall {
  status: ToolCall["status"];
  runs: number;
  /** The highest approver who has allowed it. */
  approvedAs: Approval["approver"] | null;
  /** Its input is no longer what the model wrote. */
  edited: boolean;
  repeatsUnknown: boolean;
}

export interface CallResult {
  status: CallResultStatus;
  output: string;
  /** Images, PDFs or text files. They are stored as blobs, and the model is shown them after the output. */
  files?: NewFile[];
}

export const insertCall = (sql: Sql, turn: TurnRef & { userId: string }, step: number, call: NewCall): Query => sql`
  insert into tool_calls (id, session_id, turn_id, user_id, step, name, input, fingerprint, risk, idempotent)
  values (${call.id}, ${turn.sessionId}, ${turn.turnId}, ${turn.userId}, ${step}, ${call.name},
    ${json(sql, call.input)}, ${call.fingerprint}, ${call.risk}, ${call.idempotent})`;

/** The fingerprints of the session's calls whose outcome is unknown, unless a later repeat has settled that. */
export const unknownFingerprints = (sql: Sql, sessionId: string): Query<{ fingerprint: string }> => sql`
  select fingerprint from tool_calls u where session_id = ${sessionId} and status = 'unknown' and not exists (
    select from tool_calls
    where session_id = u.session_id and fingerprint = u.fingerprint and status = 'ok' and ordinal > u.ordinal)`;

export const journalledCall = (sql: Sql, sessionId: string, callId: string): Query<JournalledCall> => sql`
  select id, name, input, fingerprint, risk, idempotent, status, runs,
    (select min(approver) from approvals where call_id = c.id and kind = 'tool' and status = 'allowed') as approved_as,
    exists (select from approvals where call_id = c.id and edited_input is not null) as edited,
    fingerprint in (${unknownFingerprints(sql, sessionId)}) as repeats_unknown
  from tool_calls c where id = ${callId}`;

export const openCalls = (sql: Sql, turnId: string, step: number): Query<Pick<NewCall, "id" | "name" | "risk">> =>
  sql`select id, name, risk from tool_calls
    where turn_id = ${turnId} and step = ${step} and finished_at is null order by ordinal`;

export const claimCall = (sql: Sql, callId: string, claim: number, repeatable: boolean): Query<{ run: boolean }> =>
  sql`select claim_call(${callId}, ${claim}, ${repeatable}) as run`;

export const fenceCall = (sql: Sql, callId: string, claim: number): Query =>
  sql`select fence(exists (select from tool_calls where id = ${callId} and claim = ${claim} and finished_at is null))`;

export const finishCall = (
  sql: Sql,
  callId: string,
  { status, output }: CallResult,
  blobId?: string,
  files: FilePart[] = [],
): Query =>
  sql`select finish_call(${callId}, ${status}, ${output}, ${blobId ?? null}, ${json(sql, files.length > 0 ? files : null)})`;

export function listToolCalls(sql: Sql, scope: Scope, query: Filter): Promise<Page<ToolCall>> {
  const rows = sql`
    select ordinal, id, session_id, turn_id, user_id, step, name, input, risk, idempotent, status, output, blob_id,
      created_at, started_at, finished_at
    from tool_calls c where ${visible(sql, scope, "c.session_id")} ${matching(sql, query)}`;
  return pagedInSight(sql, scope, rows, query, { statuses: toolCall.shape.status.options });
}
