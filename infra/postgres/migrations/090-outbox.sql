create table notifications (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null references users on delete cascade,
  session_id uuid not null references sessions on delete cascade,
  turn_id uuid not null,
  automation_id uuid,
  -- Names what caused it, so that a repeat adds nothing.
  cause text not null,
  title text,
  text text not null,
  created_at timestamptz not null default now(),
  read_at timestamptz,
  unique (session_id, turn_id, cause)
);
create index on notifications (user_id, ordinal);

-- Where a user's events go. A webhook is sent by activities/delivery, and a chat by activities/channels.
create table destinations (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null references users on delete cascade,
  kind text not null,
  address text not null,
  secret text,
  events text[] not null,
  created_at timestamptz not null default now()
);
create index on destinations (user_id, ordinal);

create table outbox (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null,
  destination_id uuid not null references destinations on delete cascade,
  session_id uuid references sessions on delete cascade,
  type text not null,
  data json not null,
  status text not null default 'pending',
  -- Each replay is a round, with a workflow and a series of retries of its own.
  round int not null default 1,
  attempts int not null default 0,
  error text,
  -- The platform's id of each chunk that a chat has been sent.
  receipts text[] not null default '{}',
  next_attempt_at timestamptz default now(),
  -- When the reconciler next makes sure that the row has a workflow.
  check_at timestamptz default now(),
  created_at timestamptz not null default now(),
  ended_at timestamptz
);
create index on outbox (user_id, ordinal);
create index on outbox (destination_id);
create index on outbox (session_id);
create index on outbox (check_at) where check_at is not null;
create index on outbox (ended_at) where ended_at is not null;

-- The rule of `visible` in infra/stores/scope.ts, for one session.
create function sees_session(p_user text, p_session uuid) returns boolean language sql stable as $$
  select exists (select from sessions s where id = p_session and (user_id = p_user
    or exists (select from session_members m where m.session_id in (s.id, s.parent_id) and m.user_id = p_user)))
$$;

-- Puts an event in the outbox, in the caller's transaction, once for each of the user's destinations that wants it.
-- p_data is evaluated whether or not any does. Deleting p_session deletes the event, and a user who cannot
-- see it gets none.
create function enqueue_event(p_user text, p_type text, p_data json, p_session uuid default null)
returns void language plpgsql as $$
begin
  insert into outbox (user_id, destination_id, session_id, type, data)
  select p_user, id, p_session, p_type, p_data
  -- The lock makes a destination that is being deleted drop out, where its foreign key would fail the caller.
  from (select id from destinations where user_id = p_user and p_type = any (events) for key share) wanting
  where p_session is null or sees_session(p_user, p_session);
end $$;

create function notify_user(p_turn uuid, p_cause text, p_title text, p_text text, p_automation uuid default null)
returns void language plpgsql as $$
declare
  n notifications;
begin
  insert into notifications (user_id, session_id, turn_id, automation_id, cause, title, text)
  select user_id, session_id, id, p_automation, p_cause, p_title, p_text from turns
  where id = p_turn and sees_session(user_id, session_id)
  on conflict do nothing returning * into n;
  if not found then return; end if;
  perform enqueue_event(n.user_id, 'notification.created', json_build_object(
    'notificationId', n.id, 'sessionId', n.session_id, 'turnId', n.turn_id, 'automationId', n.automation_id,
    'title', n.title, 'text', n.text), n.session_id);
end $$;
