-- Entries outlive their session, or a user could erase what was decided in it. Its content goes with it.
create table audit_log (
  ordinal bigint primary key default nextval('ordinals'),
  user_id text not null references users on delete cascade,
  session_id uuid references sessions,
  turn_id uuid,
  call_id text,
  approval_id uuid,
  name text not null,
  fingerprint text,
  decision text not null,
  source text not null,
  decided_by text,
  reason text,
  created_at timestamptz not null default now()
);
create index on audit_log (session_id, ordinal);
create index on audit_log (user_id, ordinal);

create function detach_audit_log() returns trigger language plpgsql as $$
begin
  update audit_log set session_id = null, reason = null where session_id = old.id;
  return old;
end $$;
create trigger detach_audit_log before delete on sessions for each row execute function detach_audit_log();

-- Does nothing once the call has started, so a repeated claim adds no entry.
create function audit_call(
  p_call text, p_decision text, p_source text, p_reason text, p_approval uuid default null, p_by text default null
) returns void language plpgsql as $$
begin
  insert into audit_log (user_id, session_id, turn_id, call_id, approval_id, name, fingerprint, decision, source,
    decided_by, reason)
  select user_id, session_id, turn_id, id, p_approval, name, fingerprint, p_decision, p_source, p_by, p_reason
  from tool_calls where id = p_call and status = 'pending';
end $$;
