-- A browser's stand-in for a key. It is first a one-time code, and then the token that the code was traded for.
create table sign_ins (
  hash bytea primary key,
  redeemed boolean not null default false,
  key_hash bytea not null,
  -- Null for the admin key.
  user_id text references users on delete cascade,
  expires_at timestamptz not null
);
create index on sign_ins (expires_at);
create index on sign_ins (user_id);


-- Hands a queued message to the active turn as a steer, and returns that turn.
create function steer_with(p_session uuid, p_message uuid) returns uuid language plpgsql as $$
declare
  v_queued turns;
  v_active uuid := (select id from turns where session_id = p_session and active and cancel_requested_at is null);
begin
  select t.* into v_queued from messages m join turns t on t.id = m.turn_id where m.id = p_message and t.status = 'queued';
  if not found then
    perform refuse(409, 'not_queued', 'This message no longer waits in the queue.');
  elsif v_active is null then
    perform refuse(409, 'turn_stopping', 'The active turn is being cancelled, so the queue is about to move on.');
  elsif v_queued.output_schema is not null then
    perform refuse(409, 'needs_own_turn', 'A message with an outputSchema needs a turn of its own.');
  end if;
  update messages set turn_id = v_active, steer = true where session_id = p_session and pending and turn_id = v_queued.id;
  perform end_turn(v_queued.id, 'cancelled');
  perform expect_signal(v_active);
  return v_active;
end $$;
