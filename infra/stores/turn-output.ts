import { json, type Query, type Sql } from "../postgres/connect.ts";
import type { StepAttempt } from "./steps.ts";

/** Gives the schema to the turn that a message has just queued. */
export const setOutputSchema = (sql: Sql, messageId: string, schema: object): Query => sql`
  update turns set output_schema = ${json(sql, schema)} where id = (select turn_id from messages where id = ${messageId})`;

/** The value of the turn `t`. A turn with a schema completes only on a step whose text is valid. */
export const turnOutput = (sql: Sql): Query => sql`
  case when t.status = 'completed' and t.output_schema is not null
    then (select text from steps where turn_id = t.id order by step desc limit 1)::json end`;

export const lastOutputProblem = (sql: Sql, { turnId, step }: StepAttempt): Query<{ error: string }> => sql`
  select error from model_requests where turn_id = ${turnId} and step = ${step} and reason = 'invalid_output'
  order by ordinal desc limit 1`;
