create table collections (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  name text not null unique,
  description text,
  agents text[] not null,
  created_at timestamptz not null default now()
);

-- Everything that can be searched, from every source.
create table context_items (
  id uuid primary key,
  ordinal bigint not null default nextval('ordinals'),
  -- What is searched as one: a user's items, a room's, either's history, a workspace's files, or a collection.
  shelf text not null,
  source text not null,
  -- Null for shared documents only.
  user_id text references users on delete cascade,
  room_id uuid references sessions on delete cascade,
  -- The one session that may see the item.
  session_id uuid references sessions on delete cascade,
  workspace_id uuid references workspaces on delete cascade,
  collection_id uuid references collections on delete cascade,
  message_id uuid references messages on delete cascade,
  -- Items of one thread that are near in time lend each other their words.
  thread text,
  title text,
  text text not null,
  metadata json not null,
  -- A 32-bit hash for each term.
  terms bytea not null,
  active boolean not null,
  expires_at timestamptz,
  occurred_at timestamptz not null,
  created_at timestamptz not null default now(),
  updated_at timestamptz not null default now(),
  -- Lets a process read what has been committed since it last looked, with no lock among writers.
  changed xid8 not null default pg_current_xact_id()
);
create unique index on context_items (ordinal);
create index on context_items (shelf, changed);
create index on context_items (shelf, source, ordinal) where source <> 'history';
create index on context_items (user_id);
create index on context_items (thread, ordinal) where thread is not null;
create index on context_items (room_id) where room_id is not null;
create index on context_items (session_id) where session_id is not null;
create index on context_items (workspace_id) where workspace_id is not null;
create index on context_items (collection_id) where collection_id is not null;
create index on context_items (message_id) where message_id is not null;

-- Tells the processes' indexes of deleted items. It is kept for a day, so it names nobody.
create table context_removals (
  shelf_hash text not null,
  ordinals bigint[] not null,
  changed xid8 not null default pg_current_xact_id(),
  created_at timestamptz not null default now()
);
create index on context_removals (shelf_hash, changed);
create index on context_removals (created_at);

create function note_changed_item() returns trigger language plpgsql as $$
begin
  new.changed := pg_current_xact_id();
  new.updated_at := now();
  if new.shelf <> old.shelf then
    insert into context_removals (shelf_hash, ordinals) values (md5(old.shelf), array[old.ordinal]);
  end if;
  return new;
end $$;
create trigger note_change before update on context_items for each row execute function note_changed_item();

create function note_removed_items() returns trigger language plpgsql as $$
begin
  insert into context_removals (shelf_hash, ordinals) select md5(shelf), array_agg(ordinal) from removed group by shelf;
  return null;
end $$;
create trigger note_removal after delete on context_items referencing old table as removed
for each statement execute function note_removed_items();

-- A shelf's items or, given a position, those that have changed since. A position is the first transaction that had
-- not begun, then those that were still open. The first row holds the new one. A row without terms is a removal.
create function shelf_changes(p_shelf text, p_position xid8[])
returns table (
  "position" text[], ordinal bigint, origin uuid, source text, session_id uuid, thread text,
  at float8, expires_at float8, terms bytea
) language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
#variable_conflict use_column
declare
  v_next xid8 := pg_snapshot_xmax(pg_current_snapshot());
  -- The caller's own writes may yet be rolled back.
  v_own xid8 := pg_current_xact_id_if_assigned();
  v_from xid8 := coalesce(p_position[1], '0');
  v_open xid8[] := p_position[2:];
  -- A restored row can bear the number of a transaction that is still to come.
  v_to xid8 := case when p_position is null then '9223372036854775807' else v_next end;
begin
  "position" := array_remove(v_next || array(select pg_snapshot_xip(pg_current_snapshot())) || v_own, null)::text[];
  return next;
  return query
  select null::text[], unnest(ordinals), null::uuid, null, null::uuid, null, null::float8, null::float8, null::bytea
  from context_removals
  where p_position is not null and shelf_hash = md5(p_shelf) and changed is distinct from v_own
    and (changed >= v_from and changed < v_to or changed = any (v_open));
  return query
  select null::text[], ordinal, case source when 'history' then message_id else id end, source, session_id, thread,
    date_part('epoch', occurred_at) * 1000, date_part('epoch', expires_at) * 1000, case when active then terms end
  from (
    select ordinal, id, message_id, source, session_id, thread, occurred_at, expires_at, active, terms, changed
    from context_items where shelf = p_shelf and changed >= v_from and changed < v_to
    union all
    select ordinal, id, message_id, source, session_id, thread, occurred_at, expires_at, active, terms, changed
    from unnest(v_open) open (xid), lateral (select * from context_items where shelf = p_shelf and changed = xid offset 0) late
    where xid < v_from
    offset 0
  ) item
  where changed is distinct from v_own order by ordinal;
end $$;

-- What a user sees from a session, with one agent's documents. A task sees what its parent session does.
create function session_viewer(p_session uuid, p_user text, p_agent text) returns table (
  user_id text, session_id uuid, workspace_id uuid, workspace_folder text, room_id uuid, collection_ids text[],
  has_items boolean
) language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
#variable_conflict use_column
begin
  return query
  select p_user, s.id, s.workspace_id, (select folder from workspaces where id = s.workspace_id), room.id,
    array(select id::text from collections where p_agent = any (agents)),
    exists (select from context_items where source <> 'history'
      and shelf in (coalesce('room ' || room.id, 'user ' || p_user), 'workspace ' || s.workspace_id))
  from sessions s left join sessions room on room.id = coalesce(s.parent_id, s.id) and room.specialists is not null
  where s.id = p_session;
end $$;
