-- One protocol request's part of a turn. A turn has several when it stops to ask its caller for something.
create table replies (
  id uuid primary key,
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null,
  session_id uuid not null,
  turn_id uuid not null references turns on delete cascade,
  after_event bigint not null,
  -- The client's own name for the conversation.
  chat text,
  -- Hashes: of the request, of the client's history up to its last user message, and of the text that it was sent.
  request text not null,
  key text,
  said text,
  -- The numbers of the attempts that were given this reply. The first is 0.
  attempts int[] not null,
  -- Whether the client was sent the turn's end.
  finished boolean not null default false,
  -- Whether the session has gone on from here, so that another request must branch.
  followed boolean not null default false,
  -- The request's fields that a stored OpenAI response repeats.
  echo json,
  created_at timestamptz not null default now()
);
create index on replies (user_id, chat, ordinal);
create index on replies (turn_id);
create index on replies (request, ordinal);
create index on replies (key, ordinal);

-- Adds the messages of a client's history to the chain.
create function import_messages(p_session uuid, p_user text, p_messages json) returns void language plpgsql as $$
begin
  perform refuse(409, 'turn_active', format('The turn "%s" is still active. Wait for it or cancel it first.', id))
  from turns where session_id = p_session and active;
  with sent as materialized (
    select gen_random_uuid() as id, message, place from json_array_elements(p_messages) with ordinality m (message, place)
  ), added as (
    insert into messages (id, session_id, role, author, parts, pending, parent_id, depth)
    select sent.id, s.id, message ->> 'role', case message ->> 'role' when 'user' then p_user end, message -> 'parts',
      false, coalesce(lag(sent.id) over (order by place), s.head_id),
      coalesce((select depth from messages where id = s.head_id), 0) + place
    from sent, sessions s where s.id = p_session order by place
  )
  update sessions set head_id = (select id from sent order by place desc limit 1) where id = p_session;
end $$;
