create function announce_call(c tool_calls) returns void language plpgsql as $$
begin
  perform append_event(c.session_id, c.turn_id, 'tool.started',
    json_build_object('callId', c.id, 'name', c.name, 'input', c.input));
end $$;

-- Gives a call its one result: in the journal, on the chain and in the log. Does nothing if it has one.
create function finish_call(p_call text, p_status text, p_output text, p_blob uuid default null, p_files json default null)
returns void language plpgsql as $$
declare
  c tool_calls;
begin
  update tool_calls set status = p_status, output = p_output, blob_id = p_blob, finished_at = now()
  where id = p_call and finished_at is null returning * into c;
  if not found then return; end if;
  if c.started_at is null then perform announce_call(c); end if;
  perform append_message(c.session_id, c.turn_id, 'tool', null, json_build_array(json_strip_nulls(json_build_object(
    'type', 'tool_result', 'callId', c.id, 'name', c.name, 'status', p_status, 'output', p_output, 'files', p_files))));
  perform append_event(c.session_id, c.turn_id, 'tool.finished', json_build_object(
    'callId', c.id, 'name', c.name, 'status', p_status, 'output', p_output, 'blobId', p_blob, 'files', p_files));
end $$;

create function abandon_call(p_call text, p_cause text) returns void language plpgsql as $$
begin
  perform finish_call(id, 'unknown', format(
    'The outcome of this %s call is unknown: %s. It may or may not have taken effect. Check before you repeat it.',
    name, p_cause))
  from tool_calls where id = p_call;
end $$;

-- Says whether the caller may run the tool now. A call that was cut off runs again only if p_repeatable.
create function claim_call(p_call text, p_claim bigint, p_repeatable boolean) returns boolean language plpgsql as $$
declare
  c tool_calls;
begin
  select * into c from tool_calls where id = p_call;
  perform fence(c.claim <= p_claim and active and cancel_requested_at is null) from turns where id = c.turn_id;
  if c.id is null or c.finished_at is not null then return false; end if;
  -- The same claim again: its commit went through, but the answer was lost.
  if c.claim = p_claim then return true; end if;
  if c.status = 'running' and not p_repeatable then
    perform abandon_call(p_call, 'its worker stopped while it was running');
    return false;
  end if;
  update tool_calls set status = 'running', claim = p_claim, runs = runs + 1, started_at = coalesce(started_at, now())
  where id = p_call;
  if c.status = 'pending' then perform announce_call(c); end if;
  return true;
end $$;

create function pause_turn(p_turn uuid, p_for text, p_until timestamptz, p_message text default null)
returns void language plpgsql as $$
declare
  v_session uuid;
begin
  update turns set status = 'waiting', waiting_for = p_for, until = p_until, wait_message = p_message
  where id = p_turn and active and (waiting_for, until) is distinct from (p_for, p_until)
  returning session_id into v_session;
  if found then
    perform append_event(v_session, p_turn, 'turn.waiting',
      json_build_object('waitingFor', p_for, 'until', iso(p_until), 'message', p_message));
  end if;
end $$;

-- The turn waits for the oldest of its open approvals, and runs again once none is left.
create function await_approvals(p_turn uuid) returns void language plpgsql as $$
begin
  perform pause_turn(p_turn, case when kind in ('tool', 'plan') then 'approval' else 'answer' end, expires_at)
  from (select * from approvals where turn_id = p_turn and status = 'pending' order by ordinal limit 1) oldest;
  if found then return; end if;
  update turns set status = 'running', waiting_for = null, until = null where id = p_turn and status = 'waiting';
end $$;

create function request_approval(p_call text, p_request json, p_until timestamptz) returns void language plpgsql as $$
declare
  a approvals;
begin
  insert into approvals (session_id, turn_id, user_id, call_id, name, input, kind, approver, cause, detail, remembers,
    input_schema, expires_at)
  select session_id, turn_id, user_id, id, name, input, r.kind, coalesce(r.approver, 'user'), r.cause, r.detail,
    r.remembers, r."inputSchema", p_until
  from tool_calls, json_to_record(p_request)
    as r (kind text, approver text, cause text, detail text, remembers text, "inputSchema" json)
  where id = p_call and finished_at is null
  on conflict (call_id, kind, approver) do nothing returning * into a;
  if not found then return; end if;
  perform audit_call(p_call, 'asked', 'check', a.detail, a.id);
  perform append_event(a.session_id, a.turn_id, 'approval.requested', json_build_object(
    'approvalId', a.id, 'callId', a.call_id, 'name', a.name, 'input', a.input, 'kind', a.kind, 'approver', a.approver,
    'cause', a.cause, 'detail', a.detail, 'remembers', a.remembers));
  -- The steer's signal may be spent already, and nothing else would wake the turn.
  if has_steers(a.session_id) then perform resolve_approval(a.id, 'withdrawn'); else perform report_approval(a); end if;
  perform await_approvals(a.turn_id);
end $$;

-- What the model is told of an approval that was not allowed.
create function refusal_words(a approvals) returns text language sql immutable as $$
  select case
    when a.status = 'withdrawn' and a.kind = 'tool' then 'The user moved on before approving this call, so it did not run.'
    when a.status = 'withdrawn' then 'The user moved on without answering.'
    when a.status = 'expired' and a.kind = 'tool' then 'Nobody approved this call in time, so it did not run.'
    when a.status = 'expired' then 'Nobody answered in time.'
    when a.kind = 'plan' then 'The user did not approve the plan, so you are still in plan mode.'
    when a.kind = 'question' then 'The user declined to answer.'
    when a.approver = 'admin' then 'This call was denied, so it did not run.'
    else 'The user denied this call, so it did not run.'
  end || coalesce(' Reason: ' || a.reason, '')
$$;

-- Answering, expiring and withdrawing are this one compare-and-set.
create function resolve_approval(
  p_approval uuid, p_status text, p_source text default 'check', p_by text default null, p_reason text default null
) returns void language plpgsql as $$
declare
  a approvals;
begin
  update approvals set status = p_status, decided_by = p_by, reason = p_reason
  where id = p_approval and status = 'pending' returning * into a;
  if not found then return; end if;
  perform audit_call(a.call_id, p_status, p_source, p_reason, a.id, p_by);
  perform append_event(a.session_id, a.turn_id, 'approval.resolved',
    json_build_object('approvalId', a.id, 'status', p_status));
  if p_status = 'allowed' then
    update sessions set plan_mode = false where id = a.session_id and a.kind = 'plan';
  elsif a.kind = 'client_tool' and p_status <> 'denied' then
    perform abandon_call(a.call_id, 'the caller that runs it sent no result');
  else
    perform finish_call(a.call_id, 'denied', refusal_words(a));
  end if;
  perform await_approvals(a.turn_id);
end $$;
