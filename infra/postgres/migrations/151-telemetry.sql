-- The span under which a turn or a batch was made. Only a process that traces sets perdure.traceparent.
create table trace_parents (
  turn_id uuid unique references turns on delete cascade,
  batch_id uuid unique references batches on delete cascade,
  traceparent text not null
);

create function keep_trace_parent() returns trigger language plpgsql as $$
begin
  insert into trace_parents values (case tg_table_name when 'turns' then new.id end,
    case tg_table_name when 'batches' then new.id end, current_setting('perdure.traceparent'));
  return null;
end $$;
create trigger keep_trace_parent after insert on turns for each row
when (current_setting('perdure.traceparent', true) <> '') execute function keep_trace_parent();
create trigger keep_trace_parent after insert on batches for each row
when (current_setting('perdure.traceparent', true) <> '') execute function keep_trace_parent();

create table live_workers (
  id uuid primary key,
  seen_at timestamptz not null default now()
);

create index on outbox (status) where status <> 'delivered';

-- Counters that a scrape brings up to date from the event log, so that a turn pays nothing and all replicas agree.
create table turn_counts (
  name text not null,
  label text not null,
  value float8 not null,
  primary key (name, label)
);
create table turns_counted (until timestamptz not null);
insert into turns_counted values (now());

create function count_ended_turns(p_buckets float8[]) returns void language plpgsql as $$
declare
  -- An event has the time at which its transaction began, so the newest may not all have committed.
  v_until timestamptz := now() - interval '2 seconds';
  v_since timestamptz;
begin
  select greatest(until, now() - interval '1 hour') into v_since from turns_counted for update skip locked;
  if v_since is null or v_since >= v_until then return; end if;
  update turns_counted set until = v_until;
  with ended as (
    select t.status, case when first.type = 'text.delta' then extract(epoch from first.created_at - t.started_at) end as seconds
    from events e join turns t on t.id = e.turn_id
    left join steps s on s.turn_id = t.id and s.step = 1
    left join lateral (
      select type, created_at from events
      where session_id = t.session_id and sequence > s.after_event and sequence < e.sequence and turn_id = t.id
        and type in ('text.delta', 'step.finished')
      order by sequence limit 1) first on true
    where e.type = 'turn.ended' and e.created_at > v_since and e.created_at <= v_until
  )
  insert into turn_counts as c
  select 'ended', status, count(*) from ended group by status
  union all select 'bucket', bound::text, count(*) from ended join unnest(p_buckets) bound on seconds <= bound group by bound
  union all select 'sum', '', coalesce(sum(seconds), 0) from ended
  on conflict (name, label) do update set value = c.value + excluded.value;
end $$;
