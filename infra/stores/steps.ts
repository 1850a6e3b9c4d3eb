import type { Part } from "../../schema/message.ts";
import type { TurnError, Usage } from "../../schema/turn.ts";
import type { StepClaim } from "../event-log/delta-writer.ts";
import { json, type Query, type Sql } from "../postgres/connect.ts";

export interface StepAttempt extends StepClaim {
  step: number;
  /** When the activity was scheduled. A claim never replaces a later one. */
  claim: number;
}

export interface StepResult {
  text: string;
  parts: Part[];
  model: string;
  usage: Usage | null;
}

/** `shown` is the text that earlier attempts showed, or null when there is nothing to generate. */
export const claimStep = (sql: Sql, attempt: StepAttempt): Query<{ shown: string | null }> => sql`
  select claim_step(${attempt.sessionId}, ${attempt.turnId}, ${attempt.step}, ${attempt.claim}, ${attempt.writer}) as shown`;

export const fenceStep = (sql: Sql, { sessionId, writer }: StepAttempt): Query =>
  sql`select fence((select writer = ${writer} from sessions where id = ${sessionId}))`;

export const finishStep = (sql: Sql, attempt: StepAttempt, { text, parts, model, usage }: StepResult): Query => sql`
  select finish_step(${attempt.sessionId}, ${attempt.turnId}, ${attempt.step}, ${text},
    ${json(sql, parts.length > 0 ? parts : null)}, ${model}, ${json(sql, usage)})`;

/** Checking for steers in the same transaction is what keeps one from falling between two turns. */
export const completeUnlessSteered = (sql: Sql, { sessionId, turnId }: StepAttempt): Query =>
  sql`select end_turn(${turnId}, 'completed') where not has_steers(${sessionId})`;

export const endOverBudget = (sql: Sql, { turnId }: StepAttempt, error: TurnError): Query =>
  sql`select end_turn(${turnId}, 'failed', ${json(sql, error)})`;
