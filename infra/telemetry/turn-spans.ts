// A turn outlives processes, so none of them holds its span. Its span's id comes from its own, which lets any worker
// add children, and the span itself is made from the row once the turn has ended.
import type { Attributes, SpanContext } from "@opentelemetry/api";
import { LRUCache } from "lru-cache";
import type { Sql } from "../postgres/connect.ts";
import { parseTraceparent } from "./traceparent.ts";

export const turnSpanId = (turnId: string): string => turnId.replaceAll("-", "").slice(-16);

/** Tasks and callbacks go under whatever made their batch. */
const parentOf = (sql: Sql) =>
  sql`coalesce((select traceparent from trace_parents where batch_id = t.batch_id), own.traceparent)`;

/** Gives null for a turn that was made while tracing was off. */
export function turnContext(sql: Sql): (turnId: string) => Promise<SpanContext | null> {
  const known = new LRUCache<string, SpanContext>({
    max: 5000,
    async fetchMethod(turnId) {
      const [row] = await sql<{ traceparent: string }[]>`
        select ${parentOf(sql)} as traceparent from trace_parents own join turns t on t.id = own.turn_id
        where t.id = ${turnId}`;
      const parent = parseTraceparent(row?.traceparent);
      return parent ? { ...parent, spanId: turnSpanId(turnId) } : undefined;
    },
  });
  return async (turnId) => (await known.fetch(turnId).catch(() => null)) ?? null;
}

interface EndedTurn {
  id: string;
  agent: string;
  traceparent: string;
  startTime: Date;
  endedAt: Date;
  errorType: string | null;
  attributes: Attributes;
}

/** Each ended turn is given to one process. */
export const takeEndedTurns = (sql: Sql) => sql<EndedTurn[]>`
  delete from trace_parents own using turns t
  where t.id = own.turn_id and own.turn_id = any (array(
    select turn_id from trace_parents p
    where turn_id is not null and (select ended_at from turns where id = p.turn_id) is not null
    limit 1000 for update skip locked))
  returning t.id, t.agent, ${parentOf(sql)} as traceparent, t.created_at as start_time, t.ended_at,
    t.error ->> 'reason' as error_type,
    json_strip_nulls(json_build_object('gen_ai.operation.name', 'invoke_agent', 'gen_ai.agent.name', t.agent,
      'gen_ai.conversation.id', t.session_id, 'gen_ai.usage.input_tokens', t.usage -> 'inputTokens',
      'gen_ai.usage.output_tokens', t.usage -> 'outputTokens', 'perdure.turn.id', t.id, 'perdure.turn.status', t.status,
      'temporal.workflow.id', 'turn/' || t.id)) as attributes`;
