import type { Page } from "../../schema/common.ts";
import type { Assessment, Comparison, RouteDecision } from "../../schema/routing.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { type Filter, matching, paged } from "./scope.ts";

/** Older turns are forgotten, which bounds the query and gives a model that was passed over another chance. */
const turnsRemembered = 300;
const turnsCompared = 5000;

/** A cancel, a filter or too long a history says nothing about a model's next answer. */
const isFailure = (sql: Sql) => sql`r.reason not in ('interrupted', 'content_policy_blocked', 'context_overflow')`;
const isAnswerOf = (sql: Sql) => sql`r.turn_id = d.turn_id and r.purpose = 'answer' and r.duration_ms is not null`;
const since = (ms: number) => new Date(Math.max(Date.now() - ms, 0));

export type ModelRecord = Omit<Assessment, "lacks">;

/** How each model has done lately on routed turns with, or without, tools. */
export const recentRecords = (sql: Sql, tools: boolean, windowMs: number): Query<ModelRecord> => sql`
  select model, sum(attempts)::int as attempts, sum(failures)::int as failures
  from (
    select turn_id, needs from route_decisions where created_at > ${since(windowMs)}
    order by created_at desc limit ${turnsRemembered}
  ) d, lateral (
    select r.model, count(*) as attempts, count(*) filter (where ${isFailure(sql)}) as failures
    from model_requests r where ${isAnswerOf(sql)} group by r.model
  ) each_turn
  where (needs -> 'tools')::boolean = ${tools}::boolean group by model`;

type NewDecision = Omit<RouteDecision, "sessionId" | "outcome" | "createdAt">;

/** The first decision for a turn stands, and only in the mode `apply` does it reach the turn's row. */
export const insertDecision = (sql: Sql, decision: NewDecision): Query => sql`
  with decided as (
    insert into route_decisions (turn_id, mode, needs, candidates, baseline, advised, advised_profile)
    values (${decision.turnId}, ${decision.mode}, ${sql.json(decision.needs)},
      ${sql.json(decision.candidates)}, ${decision.baseline}, ${decision.advised}, ${decision.advisedProfile})
    on conflict do nothing returning *
  )
  update turns set routed_model = advised, routed_profile = advised_profile
  from decided where id = turn_id and mode = 'apply'`;

const withOutcomes = (sql: Sql, decisions: Query = sql`route_decisions`) => sql`
  select d.*, t.session_id, t.status, o.*,
    round(extract(epoch from t.ended_at - t.started_at) * 1000)::float8 as duration_ms
  from ${decisions} d join turns t on t.id = d.turn_id, lateral (
    select count(*) as attempts, count(*) filter (where ${isFailure(sql)}) as failures, sum(cost_usd) as cost_usd,
      (array_agg(r.model order by r.ordinal))[1] as ran,
      (array_agg(r.model order by r.ordinal desc) filter (where r.reason is null))[1] as answered
    from model_requests r where ${isAnswerOf(sql)}
  ) o`;

export const listDecisions = (sql: Sql, filter: Filter): Promise<Page<RouteDecision>> =>
  paged(
    sql,
    sql`
      select ordinal, turn_id, session_id, mode, needs, candidates, baseline, advised, advised_profile, created_at,
        json_build_object('status', status, 'model', answered, 'attempts', attempts, 'failures', failures,
          'durationMs', duration_ms, 'costUsd', cost_usd) as outcome
      from (${withOutcomes(sql)}) decisions where true ${matching(sql, filter)}`,
    filter,
  );

const latest = (sql: Sql, sinceMs: number) => sql`
  (select * from route_decisions where created_at > ${since(sinceMs)} order by created_at desc limit ${turnsCompared})`;

export const compareAdvice = (sql: Sql, sinceMs: number): Query<Comparison> => sql`
  select mode, advised, ran, count(*) as turns, count(*) filter (where status = 'failed') as failed_turns,
    sum(attempts)::int as attempts, sum(failures)::int as failures,
    percentile_cont(0.5) within group (order by duration_ms) as median_ms, sum(cost_usd) as cost_usd
  from (${withOutcomes(sql, latest(sql, sinceMs))}) decisions where duration_ms is not null
  group by mode, advised, ran order by mode, advised, ran`;
