import type { Page } from "../../schema/common.ts";
import type { Usage } from "../../schema/turn.ts";
import type { LoggedRequest } from "../../schema/usage.ts";
import { json, type Query, type Sql } from "../postgres/connect.ts";
import { pagedInSight } from "./in-sight.ts";
import { type Filter, matching, type Scope, visible } from "./scope.ts";
import type { StepAttempt } from "./steps.ts";

export interface NewRequest {
  id: string;
  model: string;
  deadlineMs: number;
}

export interface RequestResult {
  model: string;
  fallback: boolean;
  reason?: string;
  httpStatus?: number;
  error?: string;
  retryAfterMs?: number;
  usage: Usage | null;
  costUsd: number | null;
  chargedTokens: number;
  chargedUsd: number;
  firstOutputMs?: number;
  durationMs: number;
}

export type Bill = Pick<RequestResult, "usage" | "costUsd" | "chargedTokens" | "chargedUsd">;

/** The result of a request that nothing is known to have been charged for. */
export const unpaid = { usage: null, costUsd: null, chargedTokens: 0, chargedUsd: 0 };

/** Opens the row of a step's own call, if the attempt got its claim. */
export const openStepRequest = (sql: Sql, attempt: StepAttempt, { id, model, deadlineMs }: NewRequest): Query => sql`
  insert into model_requests (id, user_id, session_id, turn_id, step, purpose, model, writer, deadline_ms)
  select ${id}, t.user_id, s.id, t.id, ${attempt.step}, 'answer', ${model}, s.writer, ${deadlineMs}
  from turns t join sessions s on s.id = t.session_id where t.id = ${attempt.turnId} and s.writer = ${attempt.writer}
  on conflict do nothing`;

export interface Requester {
  purpose: string;
  userId: string;
  sessionId?: string;
  turnId?: string;
  step?: number;
}

export const openSideRequest = (sql: Sql, by: Requester, { id, model, deadlineMs }: NewRequest): Query => sql`
  insert into model_requests (id, user_id, session_id, turn_id, step, purpose, model, deadline_ms)
  values (${id}, ${by.userId}, ${by.sessionId ?? null}, ${by.turnId ?? null}, ${by.step ?? null}, ${by.purpose},
    ${model}, ${deadlineMs})
  on conflict do nothing`;

export const redirectRequest = (sql: Sql, id: string, model: string): Query =>
  sql`update model_requests set model = ${model} where id = ${id} and duration_ms is null`;

/** For a request that was never sent. */
export const dropRequest = (sql: Sql, id: string): Query => sql`delete from model_requests where id = ${id}`;

const toColumn = (field: string) => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** A finished step adds its own usage to its turn. Any other request's is added here. */
export function closeRequest(
  sql: Sql,
  id: string,
  result: RequestResult,
  { addToTurn }: { addToTurn: boolean },
): Query {
  const columns = Object.fromEntries(Object.entries(result).map(([field, value]) => [toColumn(field), value]));
  return sql`select close_request(${id}, ${json(sql, columns)}, ${addToTurn}::boolean)`;
}

export interface RequestFilter extends Filter {
  userId?: string;
  model?: string;
  reason?: string;
}

export function listRequests(
  sql: Sql,
  scope: Scope,
  filter: RequestFilter,
): Promise<Page<Omit<LoggedRequest, "hint">>> {
  const { userId, model, reason } = filter;
  // A row that is still open although its claim or its time has gone belonged to a worker that was lost.
  const rows = sql`
    select * from (
      select ordinal, id, user_id, session_id, turn_id, step, purpose, model, fallback, running,
        case when duration_ms is null and not running then 'interrupted' else reason end as reason,
        http_status, error, retry_after_ms, usage, layers, cost_usd, deadline_ms, first_output_ms, duration_ms, created_at
      from model_requests r, lateral (select duration_ms is null and case
        when writer is null then created_at + deadline_ms * interval '1 ms' > now()
        else exists (select from sessions s where s.id = r.session_id and s.writer = r.writer) end as running) state
      where ${visible(sql, scope, "r.session_id")}
        ${reason && reason !== "interrupted" ? sql`and r.reason = ${reason}` : sql``}
    ) requests where true ${matching(sql, filter)}
      ${userId ? sql`and user_id = ${userId}` : sql``}
      ${model ? sql`and model = ${model}` : sql``}
      ${reason ? sql`and reason = ${reason}` : sql``}`;
  return pagedInSight(sql, scope, rows, filter);
}
