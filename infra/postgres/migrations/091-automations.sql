create table automations (
  id uuid primary key,
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null references users on delete cascade,
  name text,
  prompt text not null,
  -- The session whose agent wrote the prompt. Null when the user did.
  made_in uuid,
  schedule json,
  -- An interval counts from here.
  scheduled_at timestamptz not null default now(),
  -- The first due time that has no run yet. Null when paused, or when none is left.
  next_due_at timestamptz,
  paused boolean not null default false,
  overlap text not null,
  catch_up text not null,
  notify boolean not null,
  session text not null,
  -- The continuing session. No foreign key, which would lock this row after the session's, and runs lock it before.
  session_id uuid,
  -- What a new session is made with.
  settings json not null,
  secret text,
  deleted boolean not null default false,
  -- The row's version, the one that Temporal's schedule is known to have, and when the reconciler next looks.
  version int not null default 1,
  synced_version int not null default 0,
  check_at timestamptz default now(),
  created_at timestamptz not null default now(),
  updated_at timestamptz not null default now()
);
create index on automations (user_id, ordinal);
create index on automations (check_at) where check_at is not null;

create table automation_runs (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  automation_id uuid not null references automations on delete cascade,
  trigger text not null,
  -- The due time, the incoming webhook's id, or the tool call's key.
  key text not null,
  due_at timestamptz not null,
  payload text,
  -- Between a run's start and its end, its turn has the status.
  status text not null default 'queued',
  reason text,
  silent boolean not null default false,
  turn_id uuid references turns on delete set null,
  -- Its turn has ended, and a batch or a callback that came of it has not.
  lingers boolean not null default false,
  -- The run has ended, and the reconciler has yet to start the one that waited for it.
  check_at timestamptz,
  ended_at timestamptz,
  unique (automation_id, trigger, key)
);
create index on automation_runs (automation_id, ordinal);
create index on automation_runs (automation_id, ordinal) where ended_at is null or lingers;
create index on automation_runs (turn_id) where turn_id is not null;
create index on automation_runs (check_at) where check_at is not null;
create index on automation_runs (ended_at) where ended_at is not null;

create function end_orphaned_run() returns trigger language plpgsql as $$
begin
  if new.ended_at is null then
    new.status := 'cancelled';
    new.reason := 'session_deleted';
    new.ended_at := now();
  end if;
  new.lingers := false;
  new.check_at := now();
  return new;
end $$;

create trigger end_orphaned_run before update of turn_id on automation_runs for each row
when (new.turn_id is null and (new.ended_at is null or new.lingers)) execute function end_orphaned_run();

create function final_answer(p_turn uuid) returns text language sql stable as $$
  select btrim(text, E' \t\r\n') from steps where turn_id = p_turn order by step desc limit 1
$$;

create function said_nothing(p_turn uuid) returns boolean language sql stable as $$
  select coalesce(final_answer(p_turn), '') ~ '^[\s*_`"''.]*(NO_REPLY[\s*_`"''.]*)?$'
$$;

-- Whether the turn, and each specialist that its input mentioned, completed with nothing to say.
create function is_silent(p_turn uuid) returns boolean language sql stable as $$
  select every(status = 'completed' and said_nothing(id)) from (
    select id, status from turns where id = p_turn
    union all
    select t.turn_id, t.status from batches b join tasks t on t.batch_id = b.id where b.turn_id = p_turn and b.kind = 'mention'
  ) speakers
$$;

-- Brings a run whose turn has ended up to date with the work that the turn handed on.
create function follow_run(p_root uuid) returns void language plpgsql as $$
declare
  v_lingers boolean;
begin
  perform from automation_runs where turn_id = p_root and ended_at is not null;
  if not found then return; end if;
  v_lingers := exists (select from turns where root_id = p_root and ended_at is null) or exists (
    select from batches where user_id = (select user_id from turns where id = p_root) and ended_at is null and root_id = p_root);
  update automation_runs set lingers = v_lingers, silent = is_silent(p_root), check_at = case when not v_lingers then now() end
  where turn_id = p_root;
end $$;

-- For a run's turn, or a callback turn that came of it: tells the user its answer, and says whether it had none.
create function report_run(r automation_runs, t turns, p_status text, p_error json) returns boolean language plpgsql as $$
declare
  -- The answer is then the callback turn's to give.
  v_handed_on boolean := exists (
    select from batches where turn_id = t.id and kind <> 'mention'
      and (callback_turn_id is not null or coalesce(ended_at, cancel_requested_at) is null));
begin
  update automation_runs set status = p_status, reason = p_error ->> 'reason', payload = null, ended_at = now()
  where id = r.id and turn_id = t.id;
  perform follow_run(r.turn_id);
  perform notify_user(t.id, 'run', name,
    case p_status when 'completed' then final_answer(t.id) else 'The run failed. ' || coalesce(p_error ->> 'message', '') end, id)
  from automations where id = r.automation_id and notify
    and case p_status when 'completed' then not (said_nothing(t.id) or v_handed_on) else p_status <> 'cancelled' end;
  return is_silent(t.id);
end $$;

-- For a batch that has ended. A mention makes no callback, so a run delivers the specialist's reply itself.
create function report_run_batch(b batches) returns void language plpgsql as $$
begin
  perform follow_run(b.root_id);
  if b.kind <> 'mention' or b.status = 'cancelled' then return; end if;
  perform notify_user(b.turn_id, concat_ws('/', b.id, b.round), m.name, case t.status
    when 'completed' then final_answer(t.turn_id)
    else format('The run failed. @%s: %s', t.agent, coalesce(t.error ->> 'message', t.status)) end, m.id)
  from automation_runs r join automations m on m.id = r.automation_id join tasks t on t.batch_id = b.id
  where r.turn_id = b.turn_id and m.notify
    and case t.status when 'completed' then not said_nothing(t.turn_id) else t.status <> 'cancelled' end;
end $$;

-- What leaves when a turn ends. Without a run and a destination, this is two lookups in an index.
create function report_turn(t turns, p_status text, p_error json) returns void language plpgsql as $$
declare
  r automation_runs;
begin
  -- A task's turn is reported by its batch.
  if t.batch_id is not null then
    if (select parent_id from sessions where id = t.session_id) is not null then return; end if;
  end if;
  select * into r from automation_runs where turn_id = coalesce(t.root_id, t.id);
  if found then
    if report_run(r, t, p_status, p_error) then return; end if;
  end if;
  if not exists (select from destinations where user_id = t.user_id) then return; end if;
  perform enqueue_event(t.user_id, 'turn.ended', json_build_object(
    'turnId', t.id, 'sessionId', t.session_id, 'automationId', r.automation_id, 'status', p_status, 'error', p_error,
    'usage', t.usage, 'text', (select coalesce(string_agg(text, '' order by step), '') from steps where turn_id = t.id)
  ), t.session_id);
end $$;

-- Nobody watches a run's stream, so its approvals go to the inbox too.
create function report_approval(a approvals) returns void language plpgsql as $$
begin
  perform enqueue_event(a.user_id, 'approval.requested', json_build_object(
    'approvalId', a.id, 'sessionId', a.session_id, 'turnId', a.turn_id, 'callId', a.call_id, 'name', a.name,
    'input', a.input, 'kind', a.kind, 'approver', a.approver, 'detail', a.detail, 'expiresAt', iso(a.expires_at)
  ), a.session_id);
  perform notify_user(a.turn_id, a.id::text, m.name,
    format('The run waits for an answer to its %s call (approval %s).', a.name, a.id), m.id)
  from automation_runs r join automations m on m.id = r.automation_id
  where r.turn_id = (select coalesce(root_id, id) from turns where id = a.turn_id) and m.notify;
end $$;
