-- The gallery. It outlives the sessions that added to it.
create table media (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null,
  session_id uuid references sessions on delete set null,
  -- Names the request or the imported bytes, so that a repeat adds nothing.
  origin text not null,
  media_type text not null,
  name text not null,
  prompt text,
  model text,
  tags text[] not null,
  data bytea not null,
  created_at timestamptz not null default now(),
  unique (user_id, origin)
);
alter table media alter data set storage external;
create index on media (user_id, ordinal);
create index on media (session_id) where session_id is not null;

create table media_jobs (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null,
  session_id uuid references sessions on delete set null,
  turn_id uuid,
  -- The tool call that made it.
  cause text unique,
  notifies boolean not null,
  kind text not null,
  model text not null,
  tags text[] not null,
  status text not null default 'running',
  check_at timestamptz default now() + interval '2 seconds',
  created_at timestamptz not null default now(),
  ended_at timestamptz
);
create index on media_jobs (user_id, ordinal);
create index on media_jobs (user_id) where status = 'running';
create index on media_jobs (session_id) where session_id is not null;
create index on media_jobs (check_at) where check_at is not null;

create table media_items (
  id uuid primary key default gen_random_uuid(),
  job_id uuid not null references media_jobs on delete cascade,
  position int not null,
  request json not null,
  status text not null default 'queued',
  -- The claim: the latest row in the request log. It is committed before anything is sent.
  request_id uuid,
  -- The provider's name for a video that it has accepted. An item that has one is only ever polled.
  operation text,
  -- Its job was cancelled, so it goes no further than a request that is under way.
  stopped boolean not null default false,
  attempts int not null default 0,
  started_at timestamptz,
  due_at timestamptz not null default now(),
  media_id uuid references media on delete set null,
  cost_usd float8,
  error text,
  unique (job_id, position)
);
create index on media_items (media_id) where media_id is not null;

-- Makes a job's status agree with its items. The caller holds the job's lock.
create function settle_media_job(p_id uuid) returns void language plpgsql as $$
declare
  v_all text[] := array(select status from media_items where job_id = p_id);
  v_done int := cardinality(array_positions(v_all, 'completed'));
  v_status text := case
    when v_all && '{queued,running}' then 'running'
    when v_done = cardinality(v_all) then 'completed'
    when 'cancelled' = any (v_all) then 'cancelled'
    when v_done > 0 then 'partial' else 'failed' end;
  v_title text;
  v_text text := format('%s of %s made. See the gallery.', v_done, cardinality(v_all));
  j media_jobs;
begin
  update media_jobs set status = v_status, ended_at = case when v_status <> 'running' then now() end,
    check_at = case when v_status = 'running' then now() end
  where id = p_id and status <> v_status returning * into j;
  if found and j.notifies and v_status not in ('running', 'cancelled') then
    v_title := format('%s job %s', initcap(j.kind), case v_status when 'partial' then 'partly completed' else v_status end);
    perform notify_user(j.turn_id, format('%s %s', j.id, now()), v_title, v_text);
    perform post_media_job(j, v_title, v_text);
  end if;
end $$;

-- Even a queued item may have been paid for after the backup. A video that was accepted can still be fetched.
create function after_restore_media_jobs() returns bigint language plpgsql as $$
declare
  v_open uuid[] := array(select id from media_jobs where status = 'running');
begin
  update media_items set status = case when operation is null then 'unknown' else 'failed' end,
    error = restored_error() ->> 'message'
  where job_id = any (v_open) and status in ('queued', 'running');
  perform settle_media_job(id) from unnest(v_open) id;
  return cardinality(v_open);
end $$;
