-- What keeps a list's cost that of its page. A plain turn that succeeds adds to none of these indexes.
create index on sessions (user_id, ordinal) where specialists is not null;
create index on approvals (user_id, ordinal);
create index on approvals (kind, ordinal) where kind <> 'tool';
create index on approvals (approver, ordinal) where approver <> 'user';
create index on batches (user_id, ordinal);
create index on batches (status, ordinal) where status <> 'completed';
create index on model_requests (reason, ordinal) where reason is not null;
create index on usage_totals (day);
create index on notifications (user_id, (read_at is null), ordinal);
create index on automation_runs (automation_id, status, ordinal);
create index on learnings (user_id, status, ordinal);
create index on learnings (user_id, kind, ordinal);
create index on learnings (user_id, expires_at) where expires_at is not null;
create index on learnings (place, predicate_key, ordinal) where predicate_key is not null;
create index on api_keys (user_id, ordinal);
create index on api_keys (ordinal);
create index on wiki_revisions (ordinal);
create index on context_items (user_id, ordinal) where source = 'memory';

-- The same for what a deletion has to find.
create index on forgotten_turns (user_id);
create index on check_ins (automation_id);
create index on channel_senders (user_id);
create index on evidence (user_id);
create index on wiki_revisions (user_id);
create index on learning_audit (user_id) where user_id is not null;
create index on approvals (decided_by) where decided_by is not null;
create index on audit_log (decided_by) where decided_by is not null;

-- The turns in which a memory was said or saved, as a JSON array.
create function source_turns(p_metadata json) returns jsonb language sql immutable as $$
  select case when coalesce(p_metadata -> 'turnId', p_metadata -> 'saidIn') is not null
    then '[]'::jsonb || coalesce((p_metadata -> 'turnId')::jsonb, '[]') || coalesce((p_metadata -> 'saidIn')::jsonb, '[]') end
$$;
create index on context_items using gin (source_turns(metadata)) with (fastupdate = off)
where source = 'memory' and source_turns(metadata) is not null;

create function writes_todos(p_parts json) returns boolean language sql immutable as $$
  select strpos(p_parts::text, '"todo_write"') > 0
$$;
create index on messages (session_id, depth) where role = 'assistant' and writes_todos(parts);

-- The part of a session's chain between two depths, deepest first. The chain has a message at every depth up to its
-- head, so a message that is alone at its depth is on it, and the walk can start there.
create function chain_between(p_session uuid, p_low bigint, p_high bigint) returns setof messages
language plpgsql stable rows 100 as $$
declare
  m messages;
  v_ids uuid[];
begin
  select * into m from messages where id = (select head_id from sessions where id = p_session);
  if not found or m.depth < p_low then return; end if;
  for v_depth in least(p_high, m.depth) .. m.depth - 1 loop
    v_ids := array(select id from messages where session_id = p_session and depth = v_depth);
    continue when cardinality(v_ids) <> 1;
    select * into m from messages where id = v_ids[1];
    exit;
  end loop;
  while m.depth >= p_low loop
    if m.depth <= p_high then return next m; end if;
    select * into m from messages where id = m.parent_id;
  end loop;
end $$;
