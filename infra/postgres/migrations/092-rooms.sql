-- Stops what those who are no longer members have going in a room, and drops their deliveries from it.
-- Returns the active turn if it was theirs.
create function dismiss_former_members(p_room uuid) returns setof uuid language plpgsql as $$
begin
  return query select id from turns where session_id = p_room and active and not sees_session(user_id, p_room);
  -- A steer that no step has read would become a turn of its author's.
  update messages set pending = false where session_id = p_room and pending and steer and not sees_session(author, p_room);
  -- The active turn goes last, or its end would start a queued one.
  perform cancel_turn(id) from (
    select id from turns where session_id = p_room and ended_at is null and not sees_session(user_id, p_room)
    order by active, ordinal desc) theirs;
  perform cancel_batch(id) from (
    select id from batches where session_id = p_room and ended_at is null and not sees_session(user_id, p_room)
    order by ordinal desc) theirs;
  delete from outbox where session_id = any (array(select id from sessions where parent_id = p_room) || p_room)
    and not sees_session(user_id, p_room);
end $$;

-- A resumed turn and a retried batch run as the user who started them.
create function refuse_former_member(p_user text, p_session uuid) returns void language plpgsql as $$
begin
  perform refuse(409, 'former_member', format('This was started by "%s", who is no longer a member.', p_user))
  where not sees_session(p_user, p_session);
end $$;
