-- A restored database has forgotten what was done after its backup, so none of its open work may simply go on.
-- Each table of work has a function after_restore_<table>() that ends its open rows and says how many there were.
-- after_restore() finds those by their names. No other process is connected while it runs, so nothing takes locks.
create table restores (
  restored_at timestamptz primary key default now()
);

create function restored_error() returns json language sql immutable as $$
  select json_build_object('reason', 'restored', 'message',
    'The database was restored from a backup that was taken before this ended. It may have gone on after the backup.')
$$;

create function after_restore_outbox() returns bigint language sql as $$
  with ended as (
    update outbox set status = 'failed', error = restored_error() ->> 'message', next_attempt_at = null, check_at = null,
      ended_at = now()
    where status = 'pending' returning 1)
  select count(*) from ended
$$;

-- Temporal may have lost the schedules, or have later ones.
create function after_restore_automations() returns bigint language sql as $$
  update automations set version = version + 1, check_at = now();
  select 0::bigint;
$$;

-- A run that has a turn ends with that turn.
create function after_restore_automation_runs() returns bigint language sql as $$
  with ended as (
    update automation_runs set status = 'failed', reason = 'restored', payload = null, ended_at = now()
    where ended_at is null and turn_id is null returning 1)
  select count(*) from ended
$$;

-- A due time from before a restore may have had its run, so it is not caught up.
create function miss_restored_run() returns trigger language plpgsql as $$
begin
  if new.due_at <= (select max(restored_at) from restores) then
    new.status := 'missed';
    new.reason := 'restored';
    new.ended_at := now();
  end if;
  return new;
end $$;
create trigger miss_restored_run before insert on automation_runs for each row
when (new.trigger = 'schedule') execute function miss_restored_run();

-- The note is for the model of the session's next turn, which would otherwise take the request as untouched.
create function end_restored_turn(t turns) returns void language plpgsql as $$
begin
  perform take_up_input(t.session_id, t.id, true);
  perform cut_step(t.session_id, t.id);
  perform abandon_call(id, 'the database was restored from a backup that was taken before it ended')
  from (select id from tool_calls where turn_id = t.id and finished_at is null order by ordinal) unfinished;
  perform append_message(t.session_id, t.id, 'user', null, text_parts(
    '[The system was restored from a backup that was taken while the request above was open. Work on it may have gone'
    || ' on, tool calls included, without a record here. Do not carry it on unless asked, and check before you repeat anything.]'));
  -- A workflow that outlived the restore is woken, and finds that its turn is over.
  perform expect_signal(t.id);
  perform end_turn(t.id, 'failed', restored_error());
end $$;

create function after_restore_batches() returns bigint language plpgsql as $$
declare
  v_open uuid[] := array(select id from batches where ended_at is null order by ordinal);
begin
  perform end_restored_turn(t) from turns t
  where active and id in (select turn_id from tasks where batch_id = any (v_open) and ended_at is null);
  perform stop_batch(id, 'failed', restored_error()) from unnest(v_open) id;
  return cardinality(v_open);
end $$;

-- Ending a turn activates the next in its session, so the queued ones follow in their order and keep their messages.
create function after_restore_turns() returns bigint language plpgsql as $$
declare
  t turns;
begin
  loop
    for t in select * from turns where status in ('running', 'waiting') order by ordinal loop
      perform end_restored_turn(t);
    end loop;
    exit when not found;
  end loop;
  return (select count(*) from turns where status = 'failed' and ended_at = now());
end $$;

create function after_restore() returns table (work text, ended bigint) language plpgsql as $$
declare
  -- Numbers jump to the clock, so even a second restore of one backup passes all that the first gave out.
  v_clock bigint := extract(epoch from now()) * 1000;
begin
  insert into restores default values;
  perform setval('ordinals', greatest(nextval('ordinals') + 1000000000, v_clock));
  with jumped as (update sessions set last_event = greatest(last_event + 1000000, v_clock) returning id, last_event)
  insert into events (session_id, sequence, type, data) select id, last_event, 'session.restored', '{}' from jumped;
  -- The outbox is first, so that these endings are delivered. Turns are last, because ending other work queues some.
  for work in
    select substr(proname, length('after_restore_') + 1) as subject from pg_proc
    where starts_with(proname, 'after_restore_') and pg_function_is_visible(oid)
    order by proname <> 'after_restore_outbox', proname = 'after_restore_turns', proname
  loop
    execute format('select %I()', 'after_restore_' || work) into ended;
    return next;
  end loop;
end $$;

-- A deletion is safe to finish.
create function after_restore_user_deletions() returns bigint language sql as 'select 0::bigint';
