-- One row for each upstream attempt. It is written before the call, so that a worker's death leaves a trace.
create table model_requests (
  id uuid primary key,
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null,
  session_id uuid references sessions on delete cascade,
  turn_id uuid,
  step int,
  purpose text not null,
  model text not null,
  -- The claim of the step's attempt, for a request that answers a step.
  writer text,
  deadline_ms int not null,
  fallback boolean not null default false,
  reason text,
  http_status int,
  error text,
  retry_after_ms bigint,
  usage jsonb,
  -- For a step's own request: its tokens by layer, and how to compile it again.
  layers json,
  recipe json,
  cost_usd float8,
  -- What budgets count: the usage and its cost or, when the provider reported none, an estimate.
  charged_tokens bigint not null default 0,
  charged_usd float8 not null default 0,
  first_output_ms int,
  duration_ms int,
  created_at timestamptz not null default now()
) with (fillfactor = 80);
create index on model_requests (model, ordinal);
create index on model_requests (turn_id, ordinal);
create index on model_requests (session_id, ordinal);
create index on model_requests (user_id, ordinal);
create index on model_requests (ordinal);

-- A request that is under way outlives its session, or deleting that would leave it uncharged.
create function detach_open_requests() returns trigger language plpgsql as $$
begin
  update model_requests set session_id = null, turn_id = null, layers = null, recipe = null
  where session_id = old.id and duration_ms is null;
  return old;
end $$;
create trigger detach_open_requests before delete on sessions for each row execute function detach_open_requests();

-- Outlives sessions, so that deleting one refunds no budget. The user '' is the whole instance.
-- A total is spread over slots, by connection, so that turns which finish together do not queue for one row.
create table usage_totals (
  user_id text not null,
  day date not null default (now() at time zone 'utc')::date,
  model text not null,
  slot int not null default pg_backend_pid() % 32,
  requests bigint not null default 0,
  failures bigint not null default 0,
  fallbacks bigint not null default 0,
  quota_waits bigint not null default 0,
  input_tokens bigint not null default 0,
  output_tokens bigint not null default 0,
  cache_read_tokens bigint not null default 0,
  cache_write_tokens bigint not null default 0,
  cost_usd float8 not null default 0,
  charged_tokens bigint not null default 0,
  charged_usd float8 not null default 0,
  primary key (user_id, day, model, slot)
) with (fillfactor = 50);
create index on usage_totals (model, day);

-- Closes a request's row and adds it to the totals, once. Its locks are shared between sessions, so call it late.
create function close_request(p_id uuid, p_result json, p_add_to_turn boolean) returns void language plpgsql as $$
declare
  r model_requests := json_populate_record(null::model_requests, p_result);
begin
  update model_requests set model = r.model, fallback = r.fallback, reason = r.reason, http_status = r.http_status,
    error = r.error, retry_after_ms = r.retry_after_ms, usage = r.usage, cost_usd = r.cost_usd,
    charged_tokens = r.charged_tokens, charged_usd = r.charged_usd, first_output_ms = r.first_output_ms,
    duration_ms = r.duration_ms
  where id = p_id and duration_ms is null returning * into r;
  if not found then return; end if;
  if p_add_to_turn and r.usage is not null then
    update turns set usage = add_usage(usage, r.usage) where id = r.turn_id;
  end if;
  insert into usage_totals as t (user_id, model, requests, failures, fallbacks, input_tokens, output_tokens,
    cache_read_tokens, cache_write_tokens, cost_usd, charged_tokens, charged_usd)
  select owner, r.model, 1, coalesce(r.reason <> 'interrupted', false)::int, (r.fallback and r.reason is null)::int,
    coalesce((r.usage ->> 'inputTokens')::bigint, 0), coalesce((r.usage ->> 'outputTokens')::bigint, 0),
    coalesce((r.usage ->> 'cacheReadTokens')::bigint, 0), coalesce((r.usage ->> 'cacheWriteTokens')::bigint, 0),
    coalesce(r.cost_usd, 0), r.charged_tokens, r.charged_usd
  from unnest(array[r.user_id, '']) owner
  on conflict (user_id, day, model, slot) do update set
    requests = t.requests + 1, failures = t.failures + excluded.failures, fallbacks = t.fallbacks + excluded.fallbacks,
    input_tokens = t.input_tokens + excluded.input_tokens, output_tokens = t.output_tokens + excluded.output_tokens,
    cache_read_tokens = t.cache_read_tokens + excluded.cache_read_tokens,
    cache_write_tokens = t.cache_write_tokens + excluded.cache_write_tokens,
    cost_usd = t.cost_usd + excluded.cost_usd, charged_tokens = t.charged_tokens + excluded.charged_tokens,
    charged_usd = t.charged_usd + excluded.charged_usd;
end $$;

create table suspensions (
  user_id text primary key,
  note text,
  created_at timestamptz not null default now()
);

-- A row for each model whose latest calls failed.
create table model_health (
  model text primary key,
  reason text not null,
  -- In a row.
  failures int not null,
  -- Until then the model is not called: its provider said so, or its quota is spent.
  cooling_until timestamptz,
  -- Until then the circuit breaker is open, and the model is tried only after all the others.
  open_until timestamptz,
  updated_at timestamptz not null default now()
);

-- The breaker opens at the p_threshold-th failure in a row, and each later one doubles its time, up to 8 times.
create function note_model_failure(p_model text, p_reason text, p_cool_ms bigint, p_threshold int, p_open_ms bigint)
returns void language plpgsql as $$
declare
  h model_health;
begin
  insert into model_health as m (model, reason, failures) values (p_model, p_reason, 1)
  on conflict (model) do update set failures = m.failures + 1 returning * into h;
  update model_health set updated_at = now(),
    reason = case when cooling_until > now() + coalesce(p_cool_ms, 0) * interval '1 ms' then reason else p_reason end,
    cooling_until = greatest(cooling_until, now() + p_cool_ms * interval '1 ms'),
    open_until = case when h.failures >= p_threshold
      then now() + p_open_ms * 2 ^ least(h.failures - p_threshold, 3) * interval '1 ms' else open_until end
  where model = p_model;
  delete from model_health where model in (
    select model from model_health where greatest(updated_at, cooling_until, open_until) < now() - interval '1 hour'
    for update skip locked);
end $$;
