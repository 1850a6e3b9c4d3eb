-- What one tool call, rewind or undo did to a workspace. The contents are on disk, by their hashes.
create table file_changes (
  ordinal bigint primary key default nextval('ordinals'),
  session_id uuid not null references sessions on delete cascade,
  workspace_id uuid not null,
  turn_id uuid,
  call_id text unique,
  -- False when the changes come from comparing the whole workspace, and so may hold those of another session.
  exact boolean not null,
  changes json not null,
  started_at timestamptz not null,
  finished_at timestamptz not null default clock_timestamp()
);
create index on file_changes (session_id, turn_id);
create index on file_changes (workspace_id, finished_at);

create table rewinds (
  ordinal bigint primary key default nextval('ordinals'),
  session_id uuid not null references sessions on delete cascade,
  from_head uuid,
  to_head uuid,
  files boolean not null,
  undone boolean not null default false,
  created_at timestamptz not null default clock_timestamp()
);
create index on rewinds (session_id, ordinal);

-- The head and the time of the session at a turn's start or end. A turn that a fork inherited is known by its
-- messages alone, and is earlier than anything that the fork did.
create function turn_point(p_session uuid, p_turn uuid, p_at text, out head_id uuid, out since timestamptz)
language plpgsql as $$
declare
  t turns;
begin
  select * into t from turns where id = p_turn and session_id = p_session;
  if p_at = 'end' and t.id is not null and t.ended_at is null then
    perform refuse(409, 'turn_active', format('turnId: The turn "%s" has not ended yet.', p_turn));
  end if;
  select case p_at when 'start' then parent_id else id end into head_id
  from messages where session_id = p_session and turn_id = p_turn and depth is not null
  order by case p_at when 'start' then depth else -depth end limit 1;
  if not found and t.id is null then
    perform refuse(404, 'not_found', format('turnId: This session has no turn with the id "%s".', p_turn));
  elsif not found then
    perform refuse(409, 'empty_turn', format('turnId: The turn "%s" added nothing to the conversation.', p_turn));
  end if;
  since := coalesce(case p_at when 'start' then t.started_at else t.ended_at end, '-infinity');
end $$;

create function copy_id(p_fork uuid, p_id uuid) returns uuid language sql immutable as $$
  select md5(p_fork::text || p_id::text)::uuid
$$;

-- Copies the session's settings, its chain up to p_head and the blobs that the chain names. The two then share
-- no row, so either can be deleted. What was granted to the one session is left out, and its limits are kept.
create function fork_session(p_session uuid, p_fork uuid, p_head uuid, p_title text)
returns void language plpgsql as $$
declare
  m messages;
  b blobs;
begin
  perform refuse_task_session(p_session);
  insert into sessions select fork.* from sessions s, jsonb_populate_record(s, jsonb_build_object(
    'id', p_fork, 'ordinal', nextval('ordinals'), 'head_id', copy_id(p_fork, p_head), 'last_event', 0,
    'pruned_event', 0, 'writer', null, 'written', 0, 'created_at', now(), 'updated_at', now(),
    'recency', nextval('ordinals'), 'active_at', now(), 'title', coalesce(p_title, s.title),
    'reviewer', case s.reviewer when 'full_access' then 'user' else s.reviewer end,
    'set_by_admin', s.set_by_admin::jsonb - case s.set_by_admin ->> 'reviewer' when 'full_access' then 'reviewer' else '' end,
    'remembered', (select coalesce(jsonb_object_agg(key, value), '{}') from jsonb_each_text(s.remembered) where value = 'denied')
  )) fork
  where s.id = p_session;

  for m in
    with recursive line as (
      select * from messages where id = p_head
      union all select parent.* from messages parent join line on parent.id = line.parent_id
    ) select * from line order by depth
  loop
    for b in select * from blobs where session_id = p_session and id = any (array(
      select id[1]::uuid from regexp_matches(m.parts::text, '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}', 'g') id))
    loop
      m.parts := replace(m.parts::text, b.id::text, copy_id(p_fork, b.id)::text)::json;
      b.id := copy_id(p_fork, b.id);
      b.ordinal := nextval('ordinals');
      b.session_id := p_fork;
      insert into blobs values (b.*) on conflict do nothing;
    end loop;
    m.id := copy_id(p_fork, m.id);
    m.parent_id := copy_id(p_fork, m.parent_id);
    m.ordinal := nextval('ordinals');
    m.session_id := p_fork;
    -- They belong to the original's turn, which looks them up by its id.
    m.client_tools := null;
    insert into messages values (m.*);
  end loop;
  perform copy_flushed_notes(p_session, p_fork);
end $$;
