-- State changes are functions, so that a transaction with decisions in it still takes one round trip.
-- Except for append_deltas, each expects its caller to hold the session's lock.

-- Becomes an HTTP error. The SQLSTATE is PD and the status.
create function refuse(status int, code text, message text) returns void language plpgsql as $$
begin
  raise exception using errcode = 'PD' || status, hint = code, message = message;
end $$;

-- Rolls back the transaction of an activity whose claim is no longer current.
create function fence(holds boolean) returns void language plpgsql as $$
begin
  if holds is not true then raise exception using errcode = 'PDFEN', message = 'the claim is not current'; end if;
end $$;

create function iso(at timestamptz) returns text language sql stable as $$
  select to_char(at at time zone 'utc', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')
$$;

create function append_event(p_session uuid, p_turn uuid, p_type text, p_data json default '{}')
returns void language plpgsql as $$
declare
  v_parent uuid;
begin
  with numbered as (
    update sessions set last_event = last_event + 1, updated_at = now() where id = p_session returning last_event, parent_id
  ), inserted as (
    insert into events (session_id, sequence, turn_id, type, data)
    select p_session, last_event, p_turn, p_type, p_data from numbered
  )
  select parent_id into v_parent from numbered;
  if v_parent is not null then perform relay_event(v_parent, p_session, p_turn, p_type, p_data); end if;
end $$;

-- Writes one delta for each of many sessions, and returns the current writer of those that it could lock.
-- A delta is numbered within its attempt, so writing it again adds nothing.
create function append_deltas(p_deltas json) returns table (session_id uuid, writer text) language plpgsql as $$
#variable_conflict use_column
begin
  return query
  with deltas as (
    select d.*, s.writer as current_writer
    from json_to_recordset(p_deltas) as d ("sessionId" uuid, "turnId" uuid, writer text, number int, type text, text text),
    lateral (select writer from sessions where id = d."sessionId" for no key update skip locked) s
  ), numbered as (
    update sessions s set last_event = s.last_event + 1, written = d.number
    from deltas d
    where s.id = any (array(select "sessionId" from deltas))
      and s.id = d."sessionId" and s.writer = d.writer and s.written = d.number - 1
    returning s.id, s.last_event, d."turnId", d.type, d.text
  ), inserted as (
    insert into events (session_id, sequence, turn_id, type, data)
    select id, last_event, "turnId", type, json_build_object('text', text) from numbered
  )
  select "sessionId", current_writer from deltas;
end $$;

-- Reads after many cursors at once. A reader with nothing new gets a row of nulls, and one whose session or events
-- are gone gets no row. Left to itself, Postgres would plan this on every call, which costs more than running it.
create function read_events(p_sessions uuid[], p_cursors bigint[], p_limit int)
returns table (reader int, sequence bigint, turn_id uuid, type text, data json)
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
#variable_conflict use_column
begin
  return query
  select r.place::int - 1, e.sequence, e.turn_id, e.type, e.data
  from unnest(p_sessions, p_cursors) with ordinality as r (session_id, after, place)
  cross join lateral (select from sessions where id = r.session_id and pruned_event <= r.after offset 0) s
  left join lateral (
    select * from events where session_id = r.session_id and sequence > r.after order by sequence limit p_limit
  ) e on true
  order by r.place, e.sequence;
end $$;

-- Makes a pending message the head of its session's chain.
create function link_message(p_session uuid, p_message uuid) returns void language plpgsql as $$
begin
  update messages m
  set pending = false, parent_id = s.head_id, depth = coalesce((select depth from messages where id = s.head_id), 0) + 1
  from sessions s where s.id = p_session and m.id = p_message;
  update sessions set head_id = p_message where id = p_session;
end $$;

create function append_message(p_session uuid, p_turn uuid, p_role text, p_model text, p_parts json)
returns void language plpgsql as $$
begin
  with added as (
    insert into messages (session_id, turn_id, role, model, parts, pending, parent_id, depth)
    select s.id, p_turn, p_role, p_model, p_parts, false, s.head_id,
      coalesce((select depth from messages where id = s.head_id), 0) + 1
    from sessions s where s.id = p_session
    returning id
  )
  update sessions set head_id = (select id from added) where id = p_session;
end $$;

-- The session's messages from its head back. The walk stops when a `limit` is reached, unless an `order by` is in between.
create function chain(p_session uuid) returns setof messages language sql stable as $$
  with recursive line as (
    select * from messages where id = (select head_id from sessions where id = p_session)
    union all select parent.* from line, lateral (select * from messages where id = line.parent_id offset 0) parent
  ) select * from line
$$;
