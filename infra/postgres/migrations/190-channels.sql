create table channel_states (
  name text primary key,
  -- The bot that the offset belongs to.
  account text,
  "offset" text,
  connected boolean not null default false,
  -- A send was refused for its credentials, and the holder has not checked them since.
  doubted boolean not null default false,
  error text
);

-- Which worker holds a channel's connection (by its name) or works on a chat (by its key).
create table channel_leases (
  key text primary key,
  holder uuid not null,
  until timestamptz not null
);

-- Once an event is handled only its id stays, to recognise a repeat.
create table channel_inbox (
  channel text not null,
  id text not null,
  ordinal bigint not null default nextval('ordinals'),
  key text not null,
  event json,
  created_at timestamptz not null default now(),
  primary key (channel, id)
);
create index on channel_inbox (key, ordinal) where event is not null;
create index on channel_inbox (created_at);

-- A chat, or a topic in one. It is a destination of the outbox, which also names its user.
create table channel_threads (
  id uuid primary key references destinations on delete cascade,
  ordinal bigint not null default nextval('ordinals'),
  key text not null unique,
  channel text not null,
  place json not null,
  -- Set in a private chat.
  sender_id text,
  name text,
  -- False while only strangers have written here.
  admitted boolean not null default false,
  session_id uuid references sessions on delete set null,
  -- An admin chose the session, so it keeps its own agent and model.
  bound boolean not null default false,
  model text,
  -- The latest message from a person, and how many were sent since.
  reply_ref text,
  heard_at timestamptz not null default now(),
  replies int not null default 0,
  paused_until timestamptz,
  -- The step whose text is being streamed, and its message. The first is stored before the send, the second after.
  draft text,
  draft_id text,
  error text
);
create index on channel_threads (session_id);
create index on channel_threads (ordinal);
create index on channel_threads (heard_at) where not admitted;

-- A sender has a code until an admin pairs them with a user.
create table channel_senders (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  channel text not null,
  sender_id text not null,
  name text not null,
  user_id text references users on delete cascade,
  code text unique,
  thread_id uuid references channel_threads on delete set null,
  told_at timestamptz not null default now(),
  expires_at timestamptz,
  unique (channel, sender_id)
);
create index on channel_senders (thread_id);
create index on channel_senders (channel, expires_at) where code is not null;

create table channel_cards (
  thread_id uuid not null references channel_threads on delete cascade,
  approval_id uuid not null references approvals on delete cascade,
  message_id text,
  primary key (thread_id, approval_id)
);
create index on channel_cards (approval_id);

-- A channel's deliveries have no workflow, and so no check_at.
create index on outbox (next_attempt_at) where status = 'pending' and check_at is null;
create index on outbox (destination_id, ordinal) where status <> 'delivered';

create function post_to_thread(p_thread uuid, p_data json, p_session uuid default null) returns void language plpgsql as $$
begin
  insert into outbox (user_id, destination_id, session_id, type, data, check_at)
  select user_id, id, p_session, 'channel.message', p_data, null from destinations where id = p_thread for key share;
end $$;

-- The threads that are told of a turn by notifications, because it is part of an automation's run.
create function notified_threads(p_turn uuid) returns setof uuid language plpgsql stable as $$
begin
  return query select d.id from turns t
  join automation_runs r on r.turn_id = coalesce(t.root_id, t.id)
  join automations a on a.id = r.automation_id and a.notify
  join destinations d on d.user_id = t.user_id and d.kind = 'channel' and 'notification.created' = any (d.events)
  where t.id = p_turn;
end $$;

-- What a chat is sent for an event of its session.
create function chat_messages(e events) returns setof json language plpgsql stable as $$
begin
  if e.type = 'step.finished' and e.data ->> 'text' ~ '\S' then
    return next json_build_object('text', e.data ->> 'text', 'draft', concat(e.turn_id, '/', e.data ->> 'step'));
  elsif e.type = 'turn.ended' and e.data ->> 'status' = 'failed' then
    return next json_build_object('text', concat('Sorry, that failed. ', e.data -> 'error' ->> 'message'));
  elsif e.type = 'turn.waiting' and e.data ->> 'waitingFor' = 'quota' then
    return next json_build_object('text', format('The model has reached its limit. I will go on at %s UTC.',
      replace(left(e.data ->> 'until', 16), 'T', ' ')));
  elsif e.type = 'message.stored' then
    return query select json_build_object('text', concat('**', substr(author, 2), E':**\n\n', parts -> 0 ->> 'text'))
    from messages where id = (e.data ->> 'messageId')::uuid and from_specialist;
  end if;
end $$;

-- Puts replies, files and cards in the outbox, in the transaction that causes them.
create function post_event() returns trigger language plpgsql as $$
declare
  v_approval uuid;
  v_thread uuid;
begin
  if new.type = 'approval.requested' then
    if new.data ->> 'kind' = 'client_tool' then return null; end if;
    v_approval := new.data ->> 'approvalId';
    for v_thread in
      insert into channel_cards (thread_id, approval_id)
      select id, v_approval from channel_threads where id = any (array(
        select id from channel_threads where session_id = new.session_id union select notified_threads(new.turn_id)))
      for key share on conflict do nothing returning thread_id
    loop
      perform post_to_thread(v_thread, json_build_object('card', v_approval), new.session_id);
    end loop;
  elsif new.type = 'approval.resolved' then
    v_approval := new.data ->> 'approvalId';
    -- A task's event comes twice, and has a batchId the second time.
    perform post_to_thread(thread_id, json_build_object('outcome', v_approval), new.session_id)
    from channel_cards where approval_id = v_approval and new.data ->> 'batchId' is null;
  else
    for v_thread in select id from channel_threads where session_id = new.session_id loop
      if new.type = 'tool.finished' then
        perform post_to_thread(v_thread, json_build_object('file', file), new.session_id)
        from json_array_elements(new.data -> 'files') file;
      elsif v_thread not in (select notified_threads(new.turn_id)) then
        perform post_to_thread(v_thread, message, new.session_id) from chat_messages(new) message;
      end if;
    end loop;
  end if;
  return null;
end $$;
create trigger post_event after insert on events for each row when (
  new.type in ('step.finished', 'turn.ended', 'turn.waiting', 'message.stored', 'approval.requested', 'approval.resolved')
  or case when new.type = 'tool.finished' then
    new.data ->> 'name' in ('generate_image', 'get_media_job') and json_typeof(new.data -> 'files') = 'array' end
) execute function post_event();

-- A job's files go to the chats of its session, or else where its notification went. A retry sends only the new ones.
create function post_media_job(j media_jobs, p_title text, p_text text) returns void language plpgsql as $$
declare
  v_session uuid := (select coalesce(parent_id, id) from sessions where id = j.session_id);
  v_asking uuid[] := array(select id from channel_threads where session_id = v_session);
  v_notified uuid[] := array(select id from destinations
    where user_id = j.user_id and kind = 'channel' and 'notification.created' = any (events));
  v_thread uuid;
begin
  if v_session is null or not sees_session(j.user_id, v_session) then return; end if;
  foreach v_thread in array coalesce(nullif(v_asking, '{}'), v_notified) loop
    if v_thread <> all (v_notified) then
      perform post_to_thread(v_thread, json_build_object('title', p_title, 'text', p_text), v_session);
    end if;
    perform post_to_thread(v_thread, json_build_object('mediaId', media_id), v_session) from (
      select media_id from media_items where job_id = j.id and media_id is not null order by position limit 10) made
    where not exists (select from outbox where destination_id = v_thread and data ->> 'mediaId' = media_id::text);
  end loop;
end $$;

-- An old offset would bring back events that were handled after the backup.
create function after_restore_channel_inbox() returns bigint language sql as $$
  update channel_states set "offset" = null;
  with ended as (update channel_inbox set event = null where event is not null returning 1) select count(*) from ended;
$$;

create function after_restore_held_deliveries() returns bigint language sql as $$
  with ended as (
    update outbox set status = 'failed', error = restored_error() ->> 'message', ended_at = now()
    where status = 'held' returning 1)
  select count(*) from ended
$$;
