-- Messages that have joined a conversation and are not indexed yet. A row without a message marks a rewind.
-- It has no other key or index, so that a turn never waits for the indexer.
create table history_queue (
  place bigint generated always as identity primary key,
  session_id uuid not null,
  message_id uuid
);

create function queue_history() returns trigger language plpgsql as $$
begin
  insert into history_queue (session_id, message_id) values (new.session_id, new.id);
  return null;
end $$;
create trigger queue_history after insert or update of depth on messages
for each row when (new.depth is not null) execute function queue_history();

-- A session's history is found only as far as it is on the session's chain.
create function hide_rewound(p_session uuid) returns void language sql as $$
  update context_items set active = not active
  where thread = p_session::text and source = 'history' and active <> (message_id in (select id from chain(p_session)))
$$;

-- The mark in the queue covers what an indexer is writing at this moment.
create function note_rewind() returns trigger language plpgsql as $$
begin
  perform hide_rewound(new.session_id);
  insert into history_queue (session_id) values (new.session_id);
  return null;
end $$;
create trigger note_rewind after insert or update on rewinds for each row execute function note_rewind();

-- Takes the oldest 2 MB or so off the queue: anyone's, or from the sessions that p_user sees. It holds what the items
-- will refer to, and passes over what is being deleted, so it cannot deadlock with that.
create function take_history(p_user text) returns table (
  message_id uuid, session_id uuid, turn_id uuid, user_id text, room_id uuid, role text, author text, parts json,
  created_at timestamptz, rewound boolean, memory boolean
) language plpgsql set enable_seqscan = off set jit = off as $$
#variable_conflict use_column
declare
  q history_queue;
  v_bytes bigint := 0;
begin
  for q in select * from history_queue h where p_user is null or sees_session(p_user, h.session_id)
    order by place limit 200 for update
  loop
    select s.id, p.user_id, case when p.specialists is not null then p.id end, p.memory
    into session_id, user_id, room_id, memory
    from sessions s join sessions p on p.id = coalesce(s.parent_id, s.id) join users u on u.id = p.user_id
    where s.id = q.session_id for key share skip locked;
    continue when not found and exists (select from sessions where id = q.session_id);
    delete from history_queue where place = q.place;
    continue when session_id is null;
    select id, turn_id, role, author, parts, created_at into message_id, turn_id, role, author, parts, created_at
    from messages where id = q.message_id;
    continue when exists (select from forgotten_turns f where f.turn_id = take_history.turn_id);
    memory := memory and not exists (select from turns t where t.id = take_history.turn_id and not t.memory);
    rewound := q.message_id is null
      or exists (select from rewinds r where r.session_id = q.session_id and r.created_at > take_history.created_at);
    return next;
    v_bytes := v_bytes + coalesce(octet_length(parts::text), 0);
    exit when v_bytes > 2000000;
  end loop;
end $$;

-- The files under a workspace's memory/ folder, as they were when last indexed.
create table memory_files (
  workspace_id uuid not null references workspaces on delete cascade,
  path text not null,
  version text not null,
  primary key (workspace_id, path)
);

-- A document's passages are the items whose thread is its id.
create table documents (
  id uuid primary key,
  ordinal bigint not null default nextval('ordinals'),
  collection_id uuid not null references collections on delete cascade,
  name text not null,
  size int not null,
  passages int not null,
  text text not null,
  updated_at timestamptz not null default now()
);
create index on documents (collection_id, ordinal);
