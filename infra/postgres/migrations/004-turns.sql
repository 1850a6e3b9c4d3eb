-- Asks the reconciler to signal the turn's workflow, in case the caller's own signal is lost.
create function expect_signal(p_turn uuid) returns void language plpgsql as $$
begin
  update turns set needs_signal = true, check_at = least(check_at, now() + interval '1 second') where id = p_turn;
end $$;

create function queue_turn(
  p_session uuid, p_turn uuid, p_user text, p_message uuid, p_agent text, p_model text, p_urgent boolean
) returns void language plpgsql as $$
begin
  -- A turn has its message's place and age, also when that was a steer which came too late.
  insert into turns (id, ordinal, created_at, session_id, user_id, agent, model, urgent)
  select p_turn, coalesce(m.ordinal, nextval('ordinals')), coalesce(m.created_at, now()),
    s.id, p_user, coalesce(p_agent, s.agent), p_model, p_urgent
  from sessions s left join messages m on m.id = p_message where s.id = p_session;
  update sessions set recency = nextval('ordinals'), active_at = now() where id = p_session and parent_id is null;
  perform append_event(p_session, p_turn, 'turn.queued', json_build_object('messageId', p_message));
end $$;

-- If no turn is active: links the stored messages that are next in line, and activates the next turn.
create function advance_session(p_session uuid) returns void language plpgsql as $$
declare
  v_next turns;
  v_message uuid;
begin
  if exists (select from turns where session_id = p_session and active) then return; end if;
  select * into v_next from turns where session_id = p_session and status = 'queued'
  order by urgent desc, ordinal limit 1;
  for v_message in
    select id from messages
    where session_id = p_session and pending and turn_id is null and (v_next.id is null or ordinal < v_next.ordinal)
    order by ordinal
  loop
    perform link_message(p_session, v_message);
  end loop;
  if v_next.id is null then return; end if;
  update turns set status = 'running', started_at = now(), check_at = now() + interval '1 second' where id = v_next.id;
  perform append_event(p_session, v_next.id, 'turn.started');
end $$;

-- Links the turn's pending input, and its steers too if p_steers.
create function take_up_input(p_session uuid, p_turn uuid, p_steers boolean) returns void language plpgsql as $$
declare
  m record;
begin
  for m in
    select id, steer from messages
    where session_id = p_session and pending and turn_id = p_turn and (p_steers or not steer) order by ordinal
  loop
    perform link_message(p_session, m.id);
    if m.steer then perform append_event(p_session, p_turn, 'steer.applied', json_build_object('messageId', m.id)); end if;
  end loop;
end $$;

create function has_steers(p_session uuid) returns boolean language plpgsql stable as $$
begin
  return exists (select from messages where session_id = p_session and pending and steer);
end $$;

-- The text that clients have been shown since an event.
create function shown_text(p_session uuid, p_after bigint) returns text language plpgsql stable as $$
begin
  return (select coalesce(string_agg(data ->> 'text', '' order by sequence), '')
    from events where session_id = p_session and sequence > p_after and type = 'text.delta');
end $$;

create function add_usage(a jsonb, b jsonb) returns jsonb language sql immutable as $$
  select case when a is null then b when b is null then a else (
    select jsonb_object_agg(key, total)
    from (select key, sum(value::numeric) as total
      from (select * from jsonb_each_text(a) union all select * from jsonb_each_text(b)) both_sides group by key) totals
  ) end
$$;

create function finish_step(
  p_session uuid, p_turn uuid, p_step int, p_text text, p_parts json, p_model text, p_usage json
) returns void language plpgsql as $$
begin
  update steps set text = p_text where turn_id = p_turn and step = p_step;
  update sessions set writer = null where id = p_session;
  if p_parts is not null then perform append_message(p_session, p_turn, 'assistant', p_model, p_parts); end if;
  if p_usage is not null then update turns set usage = add_usage(usage, p_usage::jsonb) where id = p_turn; end if;
  perform append_event(p_session, p_turn, 'step.finished',
    json_build_object('step', p_step, 'text', p_text, 'model', p_model, 'usage', p_usage));
end $$;

-- Finishes the turn's open step with the text that was shown. Says whether there was any.
create function cut_step(p_session uuid, p_turn uuid) returns boolean language plpgsql as $$
declare
  s steps;
  v_text text;
begin
  select * into s from steps where turn_id = p_turn order by step desc limit 1;
  if not found or s.text is not null then return false; end if;
  v_text := shown_text(p_session, s.after_event);
  if v_text = '' then return false; end if;
  perform finish_step(p_session, p_turn, s.step, v_text,
    json_build_array(json_build_object('type', 'text', 'text', v_text)), null, null);
  return true;
end $$;

-- The one way a turn ends. Leaves a chain that any provider accepts, and activates the next turn.
create function end_turn(p_turn uuid, p_status text, p_error json default null) returns void language plpgsql as $$
declare
  t turns;
  c record;
  v_steer messages;
  v_next uuid;
begin
  select * into t from turns where id = p_turn and ended_at is null;
  if not found then return; end if;
  if t.active then
    perform take_up_input(t.session_id, t.id, false);
    update sessions set writer = null where id = t.session_id and writer is not null;
  end if;
  if t.active and p_status <> 'completed' then
    perform cut_step(t.session_id, t.id);
    perform resolve_approval(id, 'withdrawn')
    from (select id from approvals where turn_id = t.id and status = 'pending' order by ordinal) pending;
    for c in select id, status from tool_calls where turn_id = t.id and finished_at is null order by ordinal loop
      if c.status = 'running' then
        perform abandon_call(c.id, 'the turn ended while it was running');
      else
        perform finish_call(c.id, 'error', 'The turn ended before this call started, so it did not run.');
      end if;
    end loop;
  end if;
  -- A turn that never started takes its message with it.
  if not t.active then update messages set pending = false where session_id = t.session_id and pending and turn_id = t.id; end if;

  update turns set status = p_status, error = p_error, waiting_for = null, until = null, ended_at = now(),
    check_at = case when needs_signal then check_at end
  where id = t.id;
  perform append_event(t.session_id, t.id, 'turn.ended',
    json_build_object('status', p_status, 'error', p_error, 'usage', t.usage));
  perform report_turn(t, p_status, p_error);
  if p_status = 'completed' then perform mark_upkeep(t); end if;

  select * into v_steer from messages where session_id = t.session_id and pending and turn_id = t.id
  order by ordinal limit 1;
  if found then
    v_next := gen_random_uuid();
    update messages set turn_id = v_next, steer = false where session_id = t.session_id and pending and turn_id = t.id;
    perform queue_turn(t.session_id, v_next, v_steer.author, v_steer.id, t.agent, t.model, true);
    update turns set runtime = t.runtime where id = v_next;
  end if;
  perform advance_session(t.session_id);
end $$;

-- Ends a turn whose cancel was requested, once its tools have stopped or have had their time to.
create function settle_cancel(p_turn uuid) returns void language plpgsql as $$
begin
  perform end_turn(id, 'cancelled') from turns
  where id = p_turn and cancel_requested_at is not null and (
    cancel_requested_at <= now() - interval '1.25 seconds'
    or not exists (select from tool_calls where turn_id = p_turn and status = 'running'));
end $$;

create function cancel_turn(p_turn uuid) returns void language plpgsql as $$
begin
  -- Also when the turn has ended.
  perform cancel_batch(id) from (select id from batches where turn_id = p_turn order by ordinal desc) started;
  update turns set cancel_requested_at = now() where id = p_turn and ended_at is null and cancel_requested_at is null;
  if not found then return; end if;
  perform expect_signal(id) from turns where id = p_turn and active;
  perform settle_cancel(p_turn);
end $$;

-- Stores a message and decides which turn answers it. Returns that turn, the turn that was active,
-- and the event after which the answer begins.
create function admit(
  p_session uuid, p_message uuid, p_author text, p_role text, p_parts json, p_mode text,
  p_agent text, p_model text, p_max_queued int,
  out turn_id uuid, out active_turn_id uuid, out after_event bigint
) language plpgsql as $$
declare
  v_active turns;
  v_steer boolean;
begin
  perform refuse_task_session(p_session);
  select * into v_active from turns where session_id = p_session and active;
  active_turn_id := v_active.id;
  after_event := (select last_event from sessions where id = p_session);
  if v_active.id is not null then
    if p_mode = 'reject' then
      perform refuse(409, 'turn_active', format('The turn "%s" is still active in this session.', v_active.id));
    end if;
    -- Steers are counted apart and interrupts not at all, so that a full queue leaves the turn in the user's control.
    if p_mode <> 'interrupt' and (select count(*) from messages m where m.session_id = p_session and m.pending
        and case when p_mode = 'steer' then m.steer else m.turn_id is distinct from v_active.id end) >= p_max_queued then
      perform refuse(429, 'queue_full', format(
        'This session already has %s messages waiting (limits.maxQueuedMessages).', p_max_queued));
    end if;
  end if;

  v_steer := p_mode = 'steer' and v_active.id is not null and v_active.cancel_requested_at is null;
  turn_id := case when v_steer then v_active.id when p_mode <> 'store' then gen_random_uuid() end;
  insert into messages (id, session_id, turn_id, role, author, parts, steer)
  values (p_message, p_session, admit.turn_id, p_role, p_author, p_parts, v_steer);

  if v_steer then
    perform expect_signal(v_active.id);
  elsif p_mode = 'store' then
    perform append_event(p_session, null, 'message.stored', json_build_object('messageId', p_message));
  else
    perform queue_turn(p_session, turn_id, p_author, p_message, p_agent, p_model, p_mode in ('steer', 'interrupt'));
  end if;
  if p_mode = 'interrupt' then
    -- Steers and interrupts that no step has seen are read together with this one, and not acted on before it.
    update messages m set turn_id = admit.turn_id, steer = false
    where m.session_id = p_session and m.pending
      and (m.steer or m.turn_id in (select id from turns where session_id = p_session and status = 'queued' and urgent));
    perform end_turn(id, 'cancelled') from turns
    where session_id = p_session and status = 'queued' and urgent and id <> admit.turn_id;
    perform cancel_turn(v_active.id);
  end if;
  perform advance_session(p_session);
end $$;

-- Claims a step and takes up the input that waits for it. Returns the text that earlier attempts showed,
-- or null when there is nothing to generate because the step or the turn is over.
create function claim_step(p_session uuid, p_turn uuid, p_step int, p_claim bigint, p_writer text)
returns text language plpgsql as $$
declare
  s steps;
  -- A claim that was made ahead of its activity is lower, and the workflow's start may yet fail.
  v_has_workflow boolean := p_claim >= 2 ^ 31;
begin
  if not exists (select from turns where id = p_turn and active and cancel_requested_at is null) then return null; end if;
  select * into s from steps where turn_id = p_turn and step = p_step;
  if s.text is not null then return null; end if;
  perform fence(coalesce(s.claim, 0) <= p_claim);

  update turns set status = 'running', waiting_for = null, until = null, needs_signal = false,
    check_at = case when v_has_workflow then now() + interval '1 minute' else least(check_at, now() + interval '1 second') end
  where id = p_turn
    and (status = 'waiting' or needs_signal or v_has_workflow and check_at < now() + interval '30 seconds');
  -- Text that was shown before a steer stands before it on the chain, so it becomes a step of its own.
  if s.step is not null and has_steers(p_session) and cut_step(p_session, p_turn) then return null; end if;

  perform take_up_input(p_session, p_turn, true);
  with fenced as (update sessions set writer = p_writer, written = 0 where id = p_session returning last_event)
  insert into steps (turn_id, step, claim, after_event) select p_turn, p_step, p_claim, last_event from fenced
  on conflict (turn_id, step) do update set claim = p_claim;
  return case when s.step is null then '' else shown_text(p_session, s.after_event) end;
end $$;
